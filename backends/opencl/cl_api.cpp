#include "backends/opencl/cl_api.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

#define NAMED(code) {code, #code}
constexpr std::pair<cl_int, std::string_view> status_names[] = {
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_MAP_FAILURE),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    NAMED(CL_INVALID_IMAGE_SIZE),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_GL_OBJECT),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_PROPERTY),
};
#undef NAMED

constexpr cl_int limit_statuses[] = {CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_IMAGE_FORMAT_NOT_SUPPORTED,
                                     CL_INVALID_WORK_GROUP_SIZE};

}  // namespace

void throw_cl_error(cl_int status, std::string_view call) {
  const ErrorCode code =
      std::ranges::contains(limit_statuses, status) ? ErrorCode::unsupported : ErrorCode::driver;
  for (const auto& [known, name] : status_names) {
    if (known == status) fail(code, "{} failed with {} ({})", call, name, status);
  }
  fail(code, "{} failed with error {}", call, status);
}

bool has_cl_extension(cl_device_id device, std::string_view name) {
  const auto extensions = cl_query<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
  return std::ranges::contains(split(extensions, ' '), name);
}

}  // namespace crosspass
