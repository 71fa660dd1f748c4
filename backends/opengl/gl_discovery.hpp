#pragma once

#include "backends/opengl/gl_api.hpp"
#include "backends/opengl/gl_context.hpp"

namespace crosspass {

/// Loads a current context's entry points. Throws `unsupported` if it is too old.
Gl load_gl(GlContext& context);

DeviceInfo describe_gl_device(const Gl& gl, const GlContext& context);

}  // namespace crosspass
