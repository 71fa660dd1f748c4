find_package(OpenCL REQUIRED)
find_path(EGL_INCLUDE_DIR EGL/egl.h REQUIRED)
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
find_program(GLAD_PROGRAM glad REQUIRED)

set(glad_directory ${CMAKE_CURRENT_BINARY_DIR}/glad)
set(gl_extensions
  GL_ARB_buffer_storage GL_ARB_cl_event GL_ARB_clear_texture GL_ARB_clip_control GL_ARB_direct_state_access
  GL_ARB_get_texture_sub_image GL_ARB_sparse_buffer GL_EXT_memory_object GL_EXT_memory_object_fd GL_EXT_semaphore
  GL_EXT_semaphore_fd GL_KHR_shader_subgroup GL_NV_shader_thread_group)
list(JOIN gl_extensions "," gl_extensions)
add_custom_command(
  OUTPUT ${glad_directory}/src/gl.c ${glad_directory}/include/glad/gl.h
  COMMAND ${GLAD_PROGRAM} --quiet --reproducible --api gl:compatibility=4.6 --extensions ${gl_extensions}
          --out-path ${glad_directory} c --mx
  VERBATIM)
add_library(crosspass_glad STATIC ${glad_directory}/src/gl.c)
set_target_properties(crosspass_glad PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(crosspass_glad SYSTEM PUBLIC ${glad_directory}/include)

crosspass_layer(backends
  SOURCES machine.cpp pairing.cpp
          interop/external_memory.cpp interop/gl_sharing.cpp interop/host_copy.cpp interop/host_mapped.cpp
          interop/routes.cpp interop/vulkan_exporter.cpp interop/ways.cpp
          opencl/cl_api.cpp opencl/cl_device.cpp opencl/cl_discovery.cpp opencl/cl_kernel.cpp opencl/cl_memory.cpp
          opencl/cl_prepared.cpp opencl/cl_transfers.cpp
          opengl/egl_context.cpp opengl/gl_api.cpp opengl/gl_conversion.cpp opengl/gl_device.cpp opengl/gl_discovery.cpp opengl/gl_memory.cpp
          opengl/gl_prepared.cpp opengl/gl_program.cpp opengl/gl_state.cpp opengl/gl_transfers.cpp
          opengl/window_system.cpp
  LINKS crosspass_core crosspass_glad OpenCL::OpenCL ${CMAKE_DL_LIBS})
crosspass_embed(crosspass_backends embedded_gl_shaders ${CMAKE_CURRENT_SOURCE_DIR}/opengl/convert.glsl)
target_include_directories(crosspass_backends SYSTEM PRIVATE ${EGL_INCLUDE_DIR} ${VULKAN_INCLUDE_DIR})
target_compile_definitions(crosspass_backends PUBLIC CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)

if(CROSSPASS_COMMAND)
  find_package(glfw3 REQUIRED GLOBAL)
  crosspass_layer(glfw SOURCES opengl/glfw_context.cpp LINKS crosspass_backends glfw)
endif()
