#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/device.hpp"

// GL contexts and the window system. No GL header is needed here.
namespace crosspass {

using GlFunction = void (*)();

/// What the window system knows a context by.
struct NativeContext {
  enum class System { egl, glx };

  System system = System::egl;
  void* display = nullptr;
  void* context = nullptr;
  std::uintptr_t draw_surface = 0;
  std::uintptr_t read_surface = 0;
};

/// The context that is current on this thread, under either window system.
std::optional<NativeContext> current_native_context();

/// Leaves the thread without a context if there is none to restore.
void restore_native_context(const std::optional<NativeContext>& context);

class GlContext : Immovable {
 public:
  virtual ~GlContext() = default;

  /// "egl", "glfw" or "borrowed".
  [[nodiscard]] virtual std::string kind() const = 0;
  [[nodiscard]] virtual GlFunction function(const char* name) const = 0;
  /// Does nothing for a borrowed context, which its owner keeps current.
  virtual void make_current() = 0;

  [[nodiscard]] bool is_borrowed() const { return kind() == "borrowed"; }
};

/// Makes a context, current on this thread, or throws `unsupported`.
using GlContextFactory = std::function<std::unique_ptr<GlContext>()>;

/// A factory for each GPU or software renderer that EGL offers without a display. Throws `unsupported`.
std::vector<GlContextFactory> egl_context_factories(bool debug);

/// Stands for the application's context, which is current now.
std::unique_ptr<GlContext> borrow_current_context();

}  // namespace crosspass
