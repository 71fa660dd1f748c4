# A project of its own, as an application's would be. It takes crosspass from the build that includes it, from
# the git repository in CROSSPASS_GIT, or from an installed package.
cmake_minimum_required(VERSION 4.4)
project(crosspass_examples LANGUAGES CXX)

if(CROSSPASS_GIT)
  include(FetchContent)
  FetchContent_Declare(crosspass GIT_REPOSITORY ${CROSSPASS_GIT} GIT_TAG HEAD)
  FetchContent_MakeAvailable(crosspass)
elseif(NOT TARGET crosspass::crosspass)
  find_package(crosspass 0.1 REQUIRED)
endif()

add_executable(minimal minimal/minimal.cpp)
target_link_libraries(minimal PRIVATE crosspass::crosspass)

add_executable(custom_workload custom_workload/custom_workload.cpp)
target_link_libraries(custom_workload PRIVATE crosspass::crosspass)

find_package(glfw3 QUIET)
find_package(GLEW QUIET)
find_package(OpenGL QUIET)
if(glfw3_FOUND AND GLEW_FOUND AND OpenGL_FOUND)
  add_executable(viewer viewer/viewer.cpp)
  target_link_libraries(viewer PRIVATE crosspass::crosspass glfw GLEW::GLEW OpenGL::GL)
endif()
