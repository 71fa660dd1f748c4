cmake_minimum_required(VERSION 4.4)
project(crosspass VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Runs image algorithms as OpenCL kernels, GL compute shaders and fragment passes, and compares them")

option(CROSSPASS_COMMAND "Build the crosspass command" ${PROJECT_IS_TOP_LEVEL})
option(CROSSPASS_TESTS "Build the tests, examples and benchmarks" OFF)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "crosspass needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()
# There are no modules to find, and clang-tidy cannot read GCC's flags for them.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/helpers.cmake)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# Each layer links only those before it.
add_subdirectory(core)
add_subdirectory(backends)
add_subdirectory(workloads)
add_subdirectory(library)
if(CROSSPASS_COMMAND)
  add_subdirectory(harness)
endif()
if(CROSSPASS_TESTS)
  # OpenCV is an oracle and a peer, and never part of the product. Debian's CMake package needs all of its modules.
  find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)
  find_library(OPENCV_CORE opencv_core REQUIRED)
  find_library(OPENCV_IMGPROC opencv_imgproc REQUIRED)
  add_library(crosspass_opencv INTERFACE)
  target_include_directories(crosspass_opencv SYSTEM INTERFACE ${OPENCV_INCLUDE_DIR})
  target_link_libraries(crosspass_opencv INTERFACE ${OPENCV_IMGPROC} ${OPENCV_CORE})

  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
