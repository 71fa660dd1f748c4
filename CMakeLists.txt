cmake_minimum_required(VERSION 3.25)
project(crosspass VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Runs image algorithms as OpenCL kernels, GL compute shaders and fragment passes, and compares them")

option(CROSSPASS_COMMAND "Build the crosspass command" ${PROJECT_IS_TOP_LEVEL})
option(CROSSPASS_TESTS "Build the tests, examples and benchmarks" OFF)
option(CROSSPASS_WERROR "Treat warnings as errors" OFF)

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
  enable_testing()
  add_subdirectory(tests)
endif()
