find_package(GTest REQUIRED)
find_package(TIFF REQUIRED)
include(GoogleTest)

crosspass_layer(test_support SOURCES support/command.cpp support/devices.cpp support/support.cpp
  LINKS crosspass_harness crosspass_glfw GTest::gmock_main)
target_compile_definitions(crosspass_test_support PRIVATE
  CROSSPASS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" CROSSPASS_PROGRAM="$<TARGET_FILE:crosspass_command>")

# Drivers cache compiled kernels here, so that the tests share them and leave the user's cache alone.
set(caches POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/pocl MESA_SHADER_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/mesa)

function(crosspass_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LINKS")
  add_executable(${name} ${test_SOURCES})
  crosspass_configure(${name})
  target_link_libraries(${name} PRIVATE crosspass_test_support ${test_LINKS})
  # With drivers loaded, LeakSanitizer reports Mesa's leaks with no module to suppress, and at times crashes.
  string(COMPARE EQUAL ${name} unit_test finds_leaks)
  set_target_properties(${name} PROPERTIES TEST_LAUNCHER "env;${caches};ASAN_OPTIONS=detect_leaks=${finds_leaks}")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 600 LABELS ${name})
endfunction()

crosspass_test(unit_test
  SOURCES unit/barrier_test.cpp unit/clock_keeper_test.cpp unit/glslang_test.cpp unit/manifest_test.cpp
          unit/plan_test.cpp unit/reference_test.cpp
          unit/results_test.cpp unit/search_test.cpp unit/standings_test.cpp unit/text_test.cpp unit/tuning_file_test.cpp
  LINKS crosspass_opencv)
crosspass_test(device_test
  SOURCES device/cases_test.cpp device/checks_test.cpp device/gl_snapshot.cpp device/library_test.cpp
          device/lost_context_test.cpp device/matrix_test.cpp device/property_test.cpp device/selection_test.cpp
          device/transfer_test.cpp device/user_kernel_test.cpp)
crosspass_test(allocation_test SOURCES device/allocation_test.cpp)
crosspass_test(command_test
  SOURCES command/command_test.cpp command/faulty_kernels_test.cpp command/other_drivers_test.cpp
          command/trust_test.cpp command/tutorial_test.cpp)
find_library(OPENCV_IMGCODECS opencv_imgcodecs REQUIRED)
crosspass_test(image_files_test SOURCES command/image_files_test.cpp
  LINKS crosspass_cli crosspass_opencv ${OPENCV_IMGCODECS} TIFF::TIFF)
# command_test runs this on the drivers that it is meant for.
add_executable(emulated_ptx_test device/emulated_ptx_test.cpp)
crosspass_configure(emulated_ptx_test)
target_link_libraries(emulated_ptx_test PRIVATE crosspass_test_support)
add_library(crashing_driver MODULE command/crashing_driver.cpp)
crosspass_configure(crashing_driver)
target_compile_definitions(command_test PRIVATE CROSSPASS_EMULATED_PTX_TEST="$<TARGET_FILE:emulated_ptx_test>"
  CROSSPASS_CRASHING_DRIVER="$<TARGET_FILE:crashing_driver>")
add_dependencies(command_test crosspass_command emulated_ptx_test crashing_driver)
add_dependencies(image_files_test crosspass_command)

add_library(test_layer SHARED layer/layer.cpp)
crosspass_configure(test_layer)
target_include_directories(test_layer PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_layer PRIVATE $<TARGET_PROPERTY:crosspass_backends,INTERFACE_COMPILE_DEFINITIONS>)
crosspass_test(layer_test SOURCES layer/layer_test.cpp LINKS test_layer)
target_compile_definitions(layer_test PRIVATE CROSSPASS_LAYER="$<TARGET_FILE:test_layer>")

# It is always compiled, so that it keeps up with the readers; scripts/fuzz links it.
crosspass_layer(fuzz_entry SOURCES fuzz/readers_fuzz.cpp LINKS crosspass_harness)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(readers_fuzz fuzz/readers_fuzz.cpp)
  target_link_libraries(readers_fuzz PRIVATE crosspass_harness -fsanitize=fuzzer)
endif()
