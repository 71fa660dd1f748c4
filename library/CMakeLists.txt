find_package(nlohmann_json REQUIRED GLOBAL)

crosspass_layer(library
  SOURCES job.cpp json_file.cpp operands.cpp selector.cpp session.cpp tuning.cpp
  LINKS crosspass_backends crosspass_workloads nlohmann_json::nlohmann_json)
# Errors then say where in the file a value of the wrong type is.
target_compile_definitions(crosspass_library PUBLIC JSON_DIAGNOSTICS=1)
file(GLOB tunings CONFIGURE_DEPENDS tunings/*.json)
crosspass_embed(crosspass_library embedded_tunings ${tunings})

# What applications link: the layers above, with all but crosspass's own names hidden.
add_library(crosspass SHARED)
add_library(crosspass::crosspass ALIAS crosspass)
foreach(layer IN ITEMS core backends workloads library)
  target_sources(crosspass PRIVATE $<TARGET_OBJECTS:crosspass_${layer}>)
endforeach()
target_link_libraries(crosspass PRIVATE $<BUILD_INTERFACE:crosspass_library>)
target_link_options(crosspass PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_features(crosspass PUBLIC cxx_std_23)
target_include_directories(crosspass PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(crosspass PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
