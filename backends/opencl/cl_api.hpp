#pragma once

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Ownership, errors and queries for the OpenCL C API. The C++ bindings are left out because their
// inline definitions depend on macros, and would clash with an application's own copy.
namespace crosspass {

template <auto Release>
struct ClReleaser {
  template <class Object>
  void operator()(Object* object) const {
    Release(object);
  }
};

template <class Handle, auto Release>
using ClHandle = std::unique_ptr<std::remove_pointer_t<Handle>, ClReleaser<Release>>;

using ClContextHandle = ClHandle<cl_context, clReleaseContext>;
using ClQueueHandle = ClHandle<cl_command_queue, clReleaseCommandQueue>;
using ClMemHandle = ClHandle<cl_mem, clReleaseMemObject>;
using ClProgramHandle = ClHandle<cl_program, clReleaseProgram>;
using ClKernelHandle = ClHandle<cl_kernel, clReleaseKernel>;
using ClEventHandle = ClHandle<cl_event, clReleaseEvent>;
using ClSamplerHandle = ClHandle<cl_sampler, clReleaseSampler>;

/// Throws, naming the call and the code: `unsupported` for a limit, and otherwise `driver`.
[[noreturn]] void throw_cl_error(cl_int status, std::string_view call);

inline void check_cl(cl_int status, std::string_view call) {
  if (status != CL_SUCCESS) throw_cl_error(status, call);
}

/// Calls a function that returns its result, and takes a pointer to the status last.
template <class Function, class... Args>
auto cl_create(std::string_view call, Function function, Args... args) {
  cl_int status = CL_SUCCESS;
  auto result = function(args..., &status);
  check_cl(status, call);
  return result;
}

/// Calls a function that takes a pointer to its event last.
template <class Function, class... Args>
ClEventHandle cl_enqueue(std::string_view call, Function function, Args... args) {
  cl_event event = nullptr;
  check_cl(function(args..., &event), call);
  return ClEventHandle(event);
}

/// Calls one of the `clGet*Info` functions, for a scalar, a string or a vector.
template <class Result, class Function, class... Args>
Result cl_query(Function function, Args... args) {
  constexpr std::string_view call = "an OpenCL query";
  Result result{};
  if constexpr (requires { result.resize(0); }) {
    std::size_t bytes = 0;
    check_cl(function(args..., 0, nullptr, &bytes), call);
    result.resize(bytes / sizeof(typename Result::value_type));
    if (bytes != 0) check_cl(function(args..., bytes, result.data(), nullptr), call);
    if constexpr (std::is_same_v<Result, std::string>) result.erase(result.find_last_not_of('\0') + 1);
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some results are handles, which are pointers.
    check_cl(function(args..., sizeof(Result), static_cast<void*>(&result), nullptr), call);
  }
  return result;
}

bool has_cl_extension(cl_device_id device, std::string_view name);

}  // namespace crosspass
