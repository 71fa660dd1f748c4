#pragma once

#include <glad/gl.h>

#include <utility>

#include "crosspass/image.hpp"

namespace crosspass {

/// One context's entry points. Nothing is global, so an application's own loader cannot clash.
using Gl = GladGLContext;

/// Owns one GL object. Its context must be current when it goes.
class GlObject {
 public:
  enum class Kind { texture, buffer, sampler, framebuffer, vertex_array, timestamp, program, shader };

  GlObject() = default;
  /// A shader needs its stage.
  GlObject(const Gl& gl, Kind kind, GLenum stage = 0);
  /// Takes over a name.
  static GlObject adopt(const Gl& gl, Kind kind, GLuint name);
  GlObject(GlObject&& other) noexcept { *this = std::move(other); }
  GlObject& operator=(GlObject&& other) noexcept;
  ~GlObject();

  [[nodiscard]] GLuint name() const { return name_; }

 private:
  const Gl* gl_ = nullptr;
  Kind kind_ = Kind::texture;
  GLuint name_ = 0;
};

/// Owns a sync object.
class GlSync {
 public:
  explicit GlSync(const Gl& gl) : gl_(gl) {}
  GlSync(const GlSync&) = delete;
  GlSync& operator=(const GlSync&) = delete;
  ~GlSync() { reset(nullptr); }

  void reset(GLsync sync) {
    if (sync_ != nullptr) gl_.DeleteSync(sync_);
    sync_ = sync;
  }
  [[nodiscard]] GLsync get() const { return sync_; }

 private:
  const Gl& gl_;
  GLsync sync_ = nullptr;
};

inline GLint gl_integer(const Gl& gl, GLenum name) {
  GLint value = 0;
  gl.GetIntegerv(name, &value);
  return value;
}

inline GLint gl_integer(const Gl& gl, GLenum name, GLuint index) {
  GLint value = 0;
  gl.GetIntegeri_v(name, index, &value);
  return value;
}

/// Throws if the context is lost or not current, since its calls then do nothing, and waits return at once.
void require_live(const Gl& gl);

struct GlFormat {
  GLenum internal = 0;
  GLenum channels = 0;
  GLenum type = 0;
};

GlFormat to_gl_format(PixelFormat format);
/// Throws `unsupported` for a format that crosspass has no name for.
PixelFormat from_gl_format(GLenum internal);

}  // namespace crosspass
