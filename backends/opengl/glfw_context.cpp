#include "backends/opengl/glfw_context.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "core/fail.hpp"

namespace crosspass {
namespace {

std::string glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason given";
}

/// GLFW is never terminated: a bare X server resets when its last client leaves, and turns away the next.
class GlfwContext final : public GlContext {
 public:
  explicit GlfwContext(bool debug) {
    if (glfwInit() != GLFW_TRUE) unsupported("GLFW has no display ({})", glfw_error());
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_DEBUG_CONTEXT, debug ? GLFW_TRUE : GLFW_FALSE);
    glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, GLFW_LOSE_CONTEXT_ON_RESET);  // Ignored where it is not offered.
    // GLFW makes the new context current to inspect it, which fails while an EGL context is.
    restore_native_context(std::nullopt);
    for (const int profile : {GLFW_OPENGL_COMPAT_PROFILE, GLFW_OPENGL_CORE_PROFILE}) {
      glfwWindowHint(GLFW_OPENGL_PROFILE, profile);
      window_ = glfwCreateWindow(1, 1, "crosspass", nullptr, nullptr);
      if (window_ != nullptr) return;
    }
    unsupported("the display offers no OpenGL 4.3 context ({})", glfw_error());
  }

  ~GlfwContext() override {
    // GLFW releases its context as it goes, which is an X error while an EGL one is current.
    const std::optional<NativeContext> other = current_native_context();
    const bool keeps_other = other && other->context != handle_;
    restore_native_context(std::nullopt);
    glfwDestroyWindow(window_);
    if (keeps_other) restore_native_context(other);
  }

  [[nodiscard]] std::string kind() const override { return "glfw"; }
  [[nodiscard]] GlFunction function(const char* name) const override { return glfwGetProcAddress(name); }

  void make_current() override {
    restore_native_context(std::nullopt);
    glfwMakeContextCurrent(window_);
    if (const auto current = current_native_context()) handle_ = current->context;
  }

 private:
  GLFWwindow* window_ = nullptr;
  void* handle_ = nullptr;
};

}  // namespace

std::unique_ptr<GlContext> make_glfw_context(bool debug) {
  auto context = std::make_unique<GlfwContext>(debug);
  context->make_current();
  return context;
}

}  // namespace crosspass
