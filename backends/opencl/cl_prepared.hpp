#pragma once

#include "backends/opencl/cl_device.hpp"

namespace crosspass {

/// The plan must have passed `check_plan`.
std::unique_ptr<Prepared> prepare_for_cl(ClDevice& device, const Plan& plan);

}  // namespace crosspass
