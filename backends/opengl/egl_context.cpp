#include "backends/opengl/gl_context.hpp"
#include "backends/opengl/window_system.hpp"
#include "core/fail.hpp"

namespace crosspass {
namespace {

template <class Function>
Function extension_function(const char* name) {
  const auto function = reinterpret_cast<Function>(egl().get_proc_address(name));
  if (function == nullptr) unsupported("EGL lacks {}", name);
  return function;
}

/// The display is never terminated: the process has one for each device, and others may be using it.
class EglContext final : public GlContext {
 public:
  EglContext(EGLDeviceEXT device, bool debug)
      : display_(extension_function<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT")(
            EGL_PLATFORM_DEVICE_EXT, device, nullptr)) {
    if (egl().initialize(display_, nullptr, nullptr) != EGL_TRUE ||
        egl().bind_api(EGL_OPENGL_API) != EGL_TRUE) {
      unsupported("an EGL device did not start (error {:#x})", egl().get_error());
    }
    // Compatibility comes first, because shaders with no #version need it.
    for (const EGLint profile :
         {EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT}) {
      // Only a context that asks is told of a GPU reset, and not every driver can tell.
      for (const EGLint on_reset : {EGL_LOSE_CONTEXT_ON_RESET, EGL_NO_RESET_NOTIFICATION}) {
        context_ = create(profile, on_reset, debug);
        if (context_ != EGL_NO_CONTEXT) return;
      }
    }
    unsupported("an EGL device offers no OpenGL 4.3 context (error {:#x})", egl().get_error());
  }

  ~EglContext() override {
    if (egl().current_context() == context_) restore_native_context(std::nullopt);
    egl().destroy_context(display_, context_);
  }

  [[nodiscard]] std::string kind() const override { return "egl"; }
  [[nodiscard]] GlFunction function(const char* name) const override { return egl().get_proc_address(name); }

  void make_current() override {
    if (egl().current_context() == context_) return;
    restore_native_context(NativeContext{NativeContext::System::egl, display_, context_});
    if (egl().current_context() != context_) {
      fail(ErrorCode::driver, "the OpenGL context cannot be made current; another thread may hold it");
    }
  }

 private:
  [[nodiscard]] EGLContext create(EGLint profile, EGLint on_reset, bool debug) const {
    const EGLint attributes[][2] = {{EGL_CONTEXT_MAJOR_VERSION, 4},
                                    {EGL_CONTEXT_MINOR_VERSION, 3},
                                    {EGL_CONTEXT_OPENGL_PROFILE_MASK, profile},
                                    {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, on_reset},
                                    {EGL_CONTEXT_OPENGL_DEBUG, debug ? 1 : 0},
                                    {EGL_NONE}};
    return egl().create_context(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes[0]);
  }

  EGLDisplay display_;
  EGLContext context_ = EGL_NO_CONTEXT;
};

}  // namespace

std::vector<GlContextFactory> egl_context_factories(bool debug) {
  if (!egl().is_installed()) unsupported("EGL is not installed (install libegl1)");
  const auto query_devices = extension_function<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  EGLint count = 0;
  if (query_devices(0, nullptr, &count) != EGL_TRUE || count == 0) {
    unsupported("EGL has no devices (install your GPU's driver, or libegl-mesa0 for the CPU)");
  }
  std::vector<EGLDeviceEXT> devices(count);
  query_devices(count, devices.data(), &count);
  devices.resize(count);

  std::vector<GlContextFactory> factories;
  factories.reserve(devices.size());
  for (EGLDeviceEXT device : devices) {
    factories.emplace_back([device, debug] {
      auto context = std::make_unique<EglContext>(device, debug);
      context->make_current();
      return context;
    });
  }
  return factories;
}

}  // namespace crosspass
