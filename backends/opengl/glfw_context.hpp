#pragma once

#include "backends/opengl/gl_context.hpp"

namespace crosspass {

/// A context in a hidden window, on the display's GPU. GLFW's state is global, so this is for the command
/// and the tests, one at a time, and is no part of the library. Throws `unsupported`.
std::unique_ptr<GlContext> make_glfw_context(bool debug);

}  // namespace crosspass
