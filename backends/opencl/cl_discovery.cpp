#include "backends/opencl/cl_discovery.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "core/device.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

template <class Result>
Result device_query(cl_device_id id, cl_device_info name) {
  return cl_query<Result>(clGetDeviceInfo, id, name);
}

int as_int(std::size_t value) { return static_cast<int>(std::min<std::size_t>(value, INT_MAX)); }

Limits read_limits(cl_device_id id) {
  const auto sides = device_query<std::vector<std::size_t>>(id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  Limits limits{
      .group_invocations = as_int(device_query<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .group = {as_int(sides.at(0)), as_int(sides.at(1))},
      .grid = {INT_MAX, INT_MAX},
      .shared_bytes = device_query<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE),
      .buffer_bytes = device_query<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .compute_units = as_int(device_query<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS)),
      .is_cpu = (device_query<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0,
  };
  if (device_query<cl_bool>(id, CL_DEVICE_IMAGE_SUPPORT) == CL_TRUE) {
    limits.image_side = as_int(std::min(device_query<std::size_t>(id, CL_DEVICE_IMAGE2D_MAX_WIDTH),
                                        device_query<std::size_t>(id, CL_DEVICE_IMAGE2D_MAX_HEIGHT)));
  }
  if (has_cl_extension(id, "cl_nv_device_attribute_query")) {
    limits.warp_size = as_int(device_query<cl_uint>(id, CL_DEVICE_WARP_SIZE_NV));
    limits.has_ptx_mma = device_query<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 8;
    limits.grid.height = 65535;  // CUDA's limit, which OpenCL has no query for.
  } else if (!limits.is_cpu && has_cl_extension(id, "cl_amd_device_attribute_query")) {
    limits.warp_size = as_int(device_query<cl_uint>(id, CL_DEVICE_WAVEFRONT_WIDTH_AMD));
  }
  return limits;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) {
    unsupported("the OpenCL platform '{}' has no devices",
                cl_query<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME));
  }
  check_cl(status, "clGetDeviceIDs");
  std::vector<cl_device_id> ids(count);
  check_cl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr), "clGetDeviceIDs");
  return ids;
}

}  // namespace

ClCandidate describe_cl_device(cl_device_id id) {
  auto* const platform = device_query<cl_platform_id>(id, CL_DEVICE_PLATFORM);
  DeviceInfo info{
      .api = Api::opencl,
      .name = std::string(trim(device_query<std::string>(id, CL_DEVICE_NAME))),
      .vendor = device_query<std::string>(id, CL_DEVICE_VENDOR),
      .driver = device_query<std::string>(id, CL_DRIVER_VERSION),
      .context = cl_query<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
  };
  // The format is fixed: "OpenCL <major>.<minor> ...".
  if (const auto version = device_query<std::string>(id, CL_DEVICE_VERSION); version < "OpenCL 1.2") {
    unsupported("{} offers {}, and OpenCL 1.2 is needed", info.name, version);
  }
  if (device_query<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) != CL_TRUE) {
    unsupported("{} has no OpenCL compiler", info.name);
  }
  info.limits = read_limits(id);
  info.limits.loop_iterations = loop_limit_of(info.name);
  // PoCL 3.1 lists the format, but misreads it and drops stores to it.
  info.limits.garbles_r16f_images = info.limits.is_cpu && info.context == "Portable Computing Language";
  if (!info.limits.is_cpu) {
    const bool unified = device_query<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
    info.kind = unified ? DeviceKind::integrated : DeviceKind::discrete;
  }
  if (has_cl_extension(id, "cl_khr_device_uuid")) {
    std::array<unsigned char, CL_UUID_SIZE_KHR> uuid{};
    check_cl(clGetDeviceInfo(id, CL_DEVICE_UUID_KHR, uuid.size(), uuid.data(), nullptr), "clGetDeviceInfo");
    info.uuid = hexadecimal(uuid);
  }
  return {platform, id, info};
}

std::vector<ClCandidate> find_cl_devices() {
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
    unsupported("no OpenCL driver is installed (install your GPU's, or pocl-opencl-icd for the CPU)");
  }
  check_cl(status, "clGetPlatformIDs");
  std::vector<cl_platform_id> platforms(count);
  check_cl(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");

  // One broken platform or device must not hide the others.
  std::vector<std::string> faults;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      faults.emplace_back(error.what());
    }
  };
  std::vector<ClCandidate> found;
  for (cl_platform_id platform : platforms) {
    attempt([&] {
      for (cl_device_id id : devices_of(platform)) attempt([&] { found.push_back(describe_cl_device(id)); });
    });
  }
  if (found.empty()) unsupported("{}", join(faults, "; "));
  return found;
}

}  // namespace crosspass
