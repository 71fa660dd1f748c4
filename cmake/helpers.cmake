# The settings that all of the project's own C++ is built with.
function(crosspass_configure target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  # Members left out of a designated initializer are meant to keep their defaults.
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic -Wno-missing-field-initializers>)
endfunction()

# crosspass_layer(NAME SOURCES file... LINKS target...) makes the internal library crosspass_NAME.
function(crosspass_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;LINKS")
  add_library(crosspass_${name} STATIC ${layer_SOURCES})
  crosspass_configure(crosspass_${name})
  target_link_libraries(crosspass_${name} PUBLIC ${layer_LINKS})
endfunction()

# crosspass_embed(TARGET FUNCTION file...) compiles text files into TARGET, where crosspass::FUNCTION() lists them.
function(crosspass_embed target function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFUNCTION=${function} -DOUTPUT=${output} "-DFILES=${ARGN}"
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS_EXPLICIT_ONLY  # Or each layer would wait for those before it to be compiled.
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
