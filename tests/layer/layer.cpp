#include "tests/layer/layer.hpp"

#include <CL/cl_layer.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

namespace crosspass {
namespace {

using Sharing = LayerControl::Sharing;

LayerControl control;
const cl_icd_dispatch* driver = nullptr;
cl_icd_dispatch layer;

struct SharedBuffer {
  cl_GLuint name = 0;
  std::size_t bytes = 0;
  bool acquired = false;
};
std::map<cl_mem, SharedBuffer> shared;
std::map<std::pair<cl_kernel, cl_uint>, cl_mem> shared_arguments;

template <class Function>
Function* gl_function(const char* name) {
  const auto find =
      reinterpret_cast<void* (*)(const char*)>(dlsym(dlopen("libEGL.so.1", RTLD_LAZY), "eglGetProcAddress"));
  return reinterpret_cast<Function*>(find(name));
}

cl_int CL_API_CALL get_gl_context_info(const cl_context_properties* properties, cl_gl_context_info /*name*/,
                                       size_t /*size*/, void* value, size_t* bytes) {
  if (control.sharing == Sharing::real) return CL_INVALID_OPERATION;
  while (*properties != CL_CONTEXT_PLATFORM) properties += 2;
  *bytes = sizeof(cl_device_id);
  return driver->clGetDeviceIDs(reinterpret_cast<cl_platform_id>(properties[1]), CL_DEVICE_TYPE_ALL, 1,
                                static_cast<cl_device_id*>(value), nullptr);
}

void* CL_API_CALL find_extension(cl_platform_id platform, const char* name) {
  if (std::strcmp(name, "clGetGLContextInfoKHR") == 0) return reinterpret_cast<void*>(get_gl_context_info);
  return driver->clGetExtensionFunctionAddressForPlatform(platform, name);
}

cl_context CL_API_CALL create_context(const cl_context_properties* properties, cl_uint count,
                                      const cl_device_id* devices,
                                      void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*),
                                      void* user, cl_int* status) {
  if (control.sharing != Sharing::context_fails || properties[0] != CL_GL_CONTEXT_KHR)
    return driver->clCreateContext(properties, count, devices, notify, user, status);
  *status = -9999;
  return nullptr;
}

cl_mem CL_API_CALL create_from_gl_buffer(cl_context context, cl_mem_flags flags, cl_GLuint name,
                                         cl_int* status) {
  constexpr unsigned buffer_size = 0x8764;
  int bytes = 0;
  gl_function<void(unsigned, unsigned, int*)>("glGetNamedBufferParameteriv")(name, buffer_size, &bytes);
  std::vector<char> zeros(bytes);
  cl_mem buffer = driver->clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, bytes, zeros.data(), status);
  shared[buffer] = {name, zeros.size()};
  return buffer;
}

cl_mem CL_API_CALL create_from_gl_texture(cl_context /*context*/, cl_mem_flags /*flags*/,
                                          cl_GLenum /*target*/, cl_GLint /*level*/, cl_GLuint /*name*/,
                                          cl_int* status) {
  *status = CL_INVALID_GL_OBJECT;
  return nullptr;
}

template <bool Acquire>
cl_int CL_API_CALL hand_over(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_uint /*waits*/,
                             const cl_event* /*list*/, cl_event* /*event*/) {
  control.log.push_back((Acquire ? "acquire " : "release ") + std::to_string(count));
  using Transfer = void(unsigned, std::ptrdiff_t, std::ptrdiff_t, void*);
  for (cl_uint i = 0; i < count; ++i) {
    SharedBuffer& buffer = shared.at(objects[i]);
    if (std::exchange(buffer.acquired, Acquire) == Acquire)
      control.log.emplace_back("BREACH: handed over twice");
    if (control.sharing == Sharing::gives_zeros) continue;
    std::vector<char> data(buffer.bytes);
    if (Acquire) {
      gl_function<Transfer>("glGetNamedBufferSubData")(buffer.name, 0, std::ssize(data), data.data());
      driver->clEnqueueWriteBuffer(queue, objects[i], CL_TRUE, 0, data.size(), data.data(), 0, nullptr,
                                   nullptr);
    } else {
      driver->clEnqueueReadBuffer(queue, objects[i], CL_TRUE, 0, data.size(), data.data(), 0, nullptr,
                                  nullptr);
      gl_function<Transfer>("glNamedBufferSubData")(buffer.name, 0, std::ssize(data), data.data());
    }
  }
  return CL_SUCCESS;
}

cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
  cl_mem handle = nullptr;
  if (bytes == sizeof(cl_mem) && value != nullptr) std::memcpy(static_cast<void*>(&handle), value, bytes);
  shared_arguments[{kernel, index}] = handle;
  return driver->clSetKernelArg(kernel, index, bytes, value);
}

cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
                          const size_t* global, const size_t* local, cl_uint waits, const cl_event* list,
                          cl_event* event) {
  control.log.emplace_back("kernel");
  for (const auto& [argument, handle] : shared_arguments) {
    if (argument.first == kernel && shared.contains(handle) && !shared[handle].acquired)
      control.log.emplace_back("BREACH: used without an acquire");
  }
  return driver->clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, waits, list, event);
}

cl_int CL_API_CALL finish(cl_command_queue queue) {
  control.log.emplace_back("clFinish");
  return driver->clFinish(queue);
}

cl_int CL_API_CALL release_memory(cl_mem memory) {
  if (shared.contains(memory) && shared[memory].acquired)
    control.log.emplace_back("BREACH: freed while acquired");
  shared.erase(memory);
  return driver->clReleaseMemObject(memory);
}

/// Wraps one entry of the table. A call with `Objects` of 0 or 1 may be made to fail; one with -1 frees.
template <auto Entry, int Objects, class Function = std::remove_cvref_t<decltype(layer.*Entry)>>
struct Counted;

template <auto Entry, int Objects, class Result, class... Args>
struct Counted<Entry, Objects, Result (*)(Args...)> {
  static inline Result (*inner)(Args...);

  static Result call(Args... args) {
    if (Objects >= 0 && ++control.calls == control.failing_call) {
      if constexpr (std::is_pointer_v<Result>) {
        *std::get<sizeof...(Args) - 1>(std::tie(args...)) = CL_OUT_OF_RESOURCES;
        return nullptr;
      } else {
        // A wait that fails has still waited: the memory of work in flight must not be freed.
        if constexpr (std::is_same_v<Result (*)(Args...), cl_api_clFinish>) inner(args...);
        return CL_OUT_OF_RESOURCES;
      }
    }
    const Result result = inner(args...);
    if (std::is_pointer_v<Result> == (result != Result{})) control.live_objects += Objects;
    return result;
  }
};

template <int Objects, auto... Entries>
void count() {
  ((Counted<Entries, Objects>::inner = std::exchange(layer.*Entries, Counted<Entries, Objects>::call)), ...);
}

void install() {
  layer.clGetGLContextInfoKHR = get_gl_context_info;
  layer.clGetExtensionFunctionAddressForPlatform = find_extension;
  layer.clCreateContext = create_context;
  layer.clCreateFromGLBuffer = create_from_gl_buffer;
  layer.clCreateFromGLTexture = create_from_gl_texture;
  layer.clEnqueueAcquireGLObjects = hand_over<true>;
  layer.clEnqueueReleaseGLObjects = hand_over<false>;
  layer.clSetKernelArg = set_argument;
  layer.clEnqueueNDRangeKernel = launch;
  layer.clFinish = finish;
  layer.clReleaseMemObject = release_memory;

  using D = cl_icd_dispatch;
  count<1, &D::clCreateContext, &D::clCreateCommandQueue, &D::clCreateBuffer, &D::clCreateImage,
        &D::clCreateProgramWithSource, &D::clCreateKernel, &D::clCreateFromGLBuffer, &D::clRetainMemObject>();
  count<-1, &D::clReleaseContext, &D::clReleaseCommandQueue, &D::clReleaseMemObject, &D::clReleaseProgram,
        &D::clReleaseKernel>();
  count<0, &D::clGetPlatformIDs, &D::clGetPlatformInfo, &D::clGetDeviceIDs, &D::clGetDeviceInfo,
        &D::clBuildProgram, &D::clGetProgramInfo, &D::clGetKernelInfo, &D::clGetKernelArgInfo,
        &D::clGetKernelWorkGroupInfo, &D::clSetKernelArg, &D::clEnqueueNDRangeKernel,
        &D::clEnqueueWriteBuffer, &D::clEnqueueReadBuffer, &D::clEnqueueWriteBufferRect,
        &D::clEnqueueReadBufferRect, &D::clEnqueueCopyBuffer, &D::clEnqueueFillBuffer, &D::clEnqueueMapBuffer,
        &D::clEnqueueUnmapMemObject, &D::clEnqueueMarkerWithWaitList, &D::clFlush, &D::clFinish>();
}

}  // namespace
}  // namespace crosspass

extern "C" {

crosspass::LayerControl* crosspass_layer_control() { return &crosspass::control; }

cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t /*size*/, void* value, size_t* bytes) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value != nullptr) *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  if (bytes != nullptr) *bytes = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                               const cl_icd_dispatch** own) {
  *own_entries = std::min<cl_uint>(entries, sizeof(cl_icd_dispatch) / sizeof(void*));
  crosspass::driver = target;
  std::memcpy(&crosspass::layer, target, *own_entries * sizeof(void*));
  crosspass::install();
  *own = &crosspass::layer;
  return CL_SUCCESS;
}
}
