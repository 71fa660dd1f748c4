#pragma once

#include <vector>

#include "backends/opencl/cl_api.hpp"
#include "crosspass/backend.hpp"

namespace crosspass {

struct ClCandidate {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  DeviceInfo info;
};

/// The usable devices of every platform. If there are none, it throws `unsupported` with the reason.
std::vector<ClCandidate> find_cl_devices();

ClCandidate describe_cl_device(cl_device_id id);

}  // namespace crosspass
