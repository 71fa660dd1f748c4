#include "backends/opengl/gl_api.hpp"

#include <array>
#include <utility>

#include "core/fail.hpp"

namespace crosspass {
namespace {

struct FormatFamily {
  SampleType sample;
  GLenum type;
  std::array<GLenum, 3> internal;  ///< For 1, 2 and 4 channels.
};

constexpr FormatFamily families[] = {
    {SampleType::unorm8, GL_UNSIGNED_BYTE, {GL_R8, GL_RG8, GL_RGBA8}},
    {SampleType::unorm16, GL_UNSIGNED_SHORT, {GL_R16, GL_RG16, GL_RGBA16}},
    {SampleType::float16, GL_HALF_FLOAT, {GL_R16F, GL_RG16F, GL_RGBA16F}},
    {SampleType::float32, GL_FLOAT, {GL_R32F, GL_RG32F, GL_RGBA32F}},
    {SampleType::uint8, GL_UNSIGNED_BYTE, {GL_R8UI, GL_RG8UI, GL_RGBA8UI}},
    {SampleType::uint16, GL_UNSIGNED_SHORT, {GL_R16UI, GL_RG16UI, GL_RGBA16UI}},
    {SampleType::uint32, GL_UNSIGNED_INT, {GL_R32UI, GL_RG32UI, GL_RGBA32UI}},
    {SampleType::int32, GL_INT, {GL_R32I, GL_RG32I, GL_RGBA32I}},
};

}  // namespace

GlObject::GlObject(const Gl& gl, Kind kind, GLenum stage) : gl_(&gl), kind_(kind) {
  switch (kind) {
    case Kind::texture:
      gl.CreateTextures(GL_TEXTURE_2D, 1, &name_);
      break;
    case Kind::buffer:
      gl.CreateBuffers(1, &name_);
      break;
    case Kind::sampler:
      gl.CreateSamplers(1, &name_);
      break;
    case Kind::framebuffer:
      gl.CreateFramebuffers(1, &name_);
      break;
    case Kind::vertex_array:
      gl.CreateVertexArrays(1, &name_);
      break;
    case Kind::timestamp:
      gl.CreateQueries(GL_TIMESTAMP, 1, &name_);
      break;
    case Kind::program:
      name_ = gl.CreateProgram();
      break;
    case Kind::shader:
      name_ = gl.CreateShader(stage);
      break;
  }
  if (name_ != 0) return;
  require_live(gl);
  fail(ErrorCode::driver, "OpenGL could not make an object");
}

GlObject GlObject::adopt(const Gl& gl, Kind kind, GLuint name) {
  GlObject object;
  object.gl_ = &gl;
  object.kind_ = kind;
  object.name_ = name;
  return object;
}

GlObject& GlObject::operator=(GlObject&& other) noexcept {
  std::swap(gl_, other.gl_);
  std::swap(kind_, other.kind_);
  std::swap(name_, other.name_);
  return *this;
}

GlObject::~GlObject() {
  if (name_ == 0) return;
  switch (kind_) {
    case Kind::texture:
      gl_->DeleteTextures(1, &name_);
      break;
    case Kind::buffer:
      gl_->DeleteBuffers(1, &name_);
      break;
    case Kind::sampler:
      gl_->DeleteSamplers(1, &name_);
      break;
    case Kind::framebuffer:
      gl_->DeleteFramebuffers(1, &name_);
      break;
    case Kind::vertex_array:
      gl_->DeleteVertexArrays(1, &name_);
      break;
    case Kind::timestamp:
      gl_->DeleteQueries(1, &name_);
      break;
    case Kind::program:
      gl_->DeleteProgram(name_);
      break;
    case Kind::shader:
      gl_->DeleteShader(name_);
      break;
  }
}

void require_live(const Gl& gl) {
  // Such a context leaves a query's result untouched. glGetError could take an application's own error.
  if (gl_integer(gl, GL_MAJOR_VERSION) == 0)
    fail(ErrorCode::driver, "the OpenGL context is lost, or not current on this thread");
}

GlFormat to_gl_format(PixelFormat format) {
  constexpr std::array<GLenum, 3> colours{GL_RED, GL_RG, GL_RGBA};
  constexpr std::array<GLenum, 3> integers{GL_RED_INTEGER, GL_RG_INTEGER, GL_RGBA_INTEGER};
  const std::size_t member = format.channels / 2;
  const FormatFamily& family = families[std::to_underlying(format.type)];
  return {family.internal[member], (format.is_float() || format.is_unorm() ? colours : integers)[member],
          family.type};
}

PixelFormat from_gl_format(GLenum internal) {
  for (const FormatFamily& family : families) {
    for (int member = 0; member < 3; ++member) {
      if (family.internal[member] == internal) return {family.sample, 1 << member};
    }
  }
  unsupported("crosspass has no format for GL's {:#x}; use a sized R, RG or RGBA format such as GL_RGBA8",
              internal);
}

}  // namespace crosspass
