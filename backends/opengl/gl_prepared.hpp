#pragma once

#include "backends/opengl/gl_device.hpp"

namespace crosspass {

/// The plan must have passed `check_plan`.
std::unique_ptr<Prepared> prepare_for_gl(GlDevice& device, const Plan& plan);

}  // namespace crosspass
