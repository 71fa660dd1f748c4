#include "backends/opengl/window_system.hpp"

#include "backends/opengl/gl_context.hpp"
#include "core/fail.hpp"

namespace crosspass {
namespace {

struct Glx {
  template <class Function>
  static Function* find(const char* name) {
    return find_symbol<Function*>("libGLX.so.0", name);
  }

  using Drawable = unsigned long;
  GlFunction (*get_proc_address)(const char*) = find<GlFunction(const char*)>("glXGetProcAddressARB");
  void* (*current_context)() = find<void*()>("glXGetCurrentContext");
  void* (*current_display)() = find<void*()>("glXGetCurrentDisplay");
  Drawable (*current_drawable)() = find<Drawable()>("glXGetCurrentDrawable");
  Drawable (*current_read_drawable)() = find<Drawable()>("glXGetCurrentReadDrawable");
  int (*make_current)(void*, Drawable, Drawable,
                      void*) = find<int(void*, Drawable, Drawable, void*)>("glXMakeContextCurrent");
};

const Glx& glx() {
  static const Glx functions;
  return functions;
}

class BorrowedContext final : public GlContext {
 public:
  explicit BorrowedContext(NativeContext::System system) : system_(system) {}

  [[nodiscard]] std::string kind() const override { return "borrowed"; }
  [[nodiscard]] GlFunction function(const char* name) const override {
    return system_ == NativeContext::System::egl ? egl().get_proc_address(name)
                                                 : glx().get_proc_address(name);
  }
  void make_current() override {}

 private:
  NativeContext::System system_;
};

bool bind(const NativeContext& native) {
  if (native.system == NativeContext::System::glx) {
    return glx().make_current(native.display, native.draw_surface, native.read_surface, native.context) != 0;
  }
  return egl().make_current(native.display, reinterpret_cast<EGLSurface>(native.draw_surface),
                            reinterpret_cast<EGLSurface>(native.read_surface), native.context) == EGL_TRUE;
}

}  // namespace

const Egl& egl() {
  static const Egl functions;
  return functions;
}

std::optional<NativeContext> current_native_context() {
  if (void* context = egl().is_installed() ? egl().current_context() : nullptr) {
    return NativeContext{NativeContext::System::egl, egl().current_display(), context,
                         reinterpret_cast<std::uintptr_t>(egl().current_surface(EGL_DRAW)),
                         reinterpret_cast<std::uintptr_t>(egl().current_surface(EGL_READ))};
  }
  if (void* context = glx().current_context != nullptr ? glx().current_context() : nullptr) {
    return NativeContext{NativeContext::System::glx, glx().current_display(), context,
                         glx().current_drawable(), glx().current_read_drawable()};
  }
  return std::nullopt;
}

void restore_native_context(const std::optional<NativeContext>& context) {
  // A thread cannot hold a context of each window system, so the present one goes first.
  if (const auto present = current_native_context()) {
    if (context && context->context == present->context) return;
    bind({present->system, present->display});
  }
  if (context) bind(*context);
}

std::unique_ptr<GlContext> borrow_current_context() {
  const auto current = current_native_context();
  if (!current) bad_input("no OpenGL context is current on this thread");
  return std::make_unique<BorrowedContext>(current->system);
}

}  // namespace crosspass
