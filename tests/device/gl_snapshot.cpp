#include "tests/device/gl_snapshot.hpp"

#include <fmt/core.h>

#include "backends/opengl/gl_memory.hpp"

namespace crosspass {
namespace {

constexpr GLenum switches[] = {
    GL_SCISSOR_TEST, GL_BLEND,        GL_CULL_FACE,      GL_RASTERIZER_DISCARD, GL_COLOR_LOGIC_OP,
    GL_DEPTH_TEST,   GL_STENCIL_TEST, GL_CLIP_DISTANCE2, GL_PROGRAM_POINT_SIZE, GL_FRAMEBUFFER_SRGB};
constexpr GLenum stores[] = {GL_PACK_ROW_LENGTH,   GL_PACK_SKIP_ROWS,   GL_PACK_SKIP_PIXELS,
                             GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS};

}  // namespace

std::map<std::string, std::vector<double>> gl_snapshot(const Gl& gl, GLuint texture) {
  std::map<std::string, std::vector<double>> state;
  const auto slot = [&](GLenum name, int index) {
    return (state[fmt::format("{:#x}[{}]", name, index)] = std::vector<double>(4)).data();
  };
  for (const GLenum name : switches) *slot(name, 0) = gl.IsEnabled(name);
  for (const GLenum name : stores) gl.GetDoublev(name, slot(name, 0));
  for (const GLenum name :
       {GL_CURRENT_PROGRAM, GL_ACTIVE_TEXTURE, GL_DRAW_FRAMEBUFFER_BINDING, GL_READ_FRAMEBUFFER_BINDING,
        GL_VERTEX_ARRAY_BINDING, GL_VIEWPORT, GL_POLYGON_MODE, GL_POINT_SIZE, GL_CLIP_ORIGIN,
        GL_CLIP_DEPTH_MODE, GL_DITHER, GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT, GL_PIXEL_PACK_BUFFER_BINDING,
        GL_PIXEL_UNPACK_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_BINDING, GL_UNIFORM_BUFFER_BINDING}) {
    gl.GetDoublev(name, slot(name, -1));
  }
  const GLint active = gl_integer(gl, GL_ACTIVE_TEXTURE);
  for (int unit = 0; unit < 8; ++unit) {
    for (const GLenum name :
         {GL_IMAGE_BINDING_NAME, GL_IMAGE_BINDING_ACCESS, GL_IMAGE_BINDING_FORMAT,
          GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START, GL_SHADER_STORAGE_BUFFER_SIZE,
          GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_SIZE, GL_BLEND_SRC_RGB, GL_BLEND_EQUATION_RGB,
          GL_COLOR_WRITEMASK}) {
      std::array<GLint, 4> values{};
      gl.GetIntegeri_v(name, unit, values.data());
      std::ranges::copy(values, slot(name, unit));
    }
    gl.ActiveTexture(GL_TEXTURE0 + unit);
    for (const GLenum name : {GL_TEXTURE_BINDING_2D, GL_SAMPLER_BINDING})
      gl.GetDoublev(name, slot(name, unit));
  }
  gl.ActiveTexture(active);
  for (const GLenum name : {GL_TEXTURE_BASE_LEVEL, GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER,
                            GL_TEXTURE_SWIZZLE_R, GL_TEXTURE_SWIZZLE_A}) {
    GLint value = 0;
    gl.GetTextureParameteriv(texture, name, &value);
    *slot(name, 0) = value;
  }
  return state;
}

UnusualGlState::UnusualGlState(const Gl& gl)
    : gl_(gl),
      buffer_(make_gl_buffer(gl, 4096, 0)),
      texture_(make_gl_texture(gl, {{4, 4}, formats::r32f})),
      sampler_(gl, GlObject::Kind::sampler),
      framebuffer_(gl, GlObject::Kind::framebuffer),
      vertex_array_(gl, GlObject::Kind::vertex_array),
      program_(GlObject::adopt(
          gl, GlObject::Kind::program,
          gl.CreateShaderProgramv(
              GL_COMPUTE_SHADER, 1,
              std::array{"#version 430\nlayout(local_size_x = 1) in; void main() {}"}.data()))) {
  gl.UseProgram(program_.name());
  gl.BindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  gl.BindVertexArray(vertex_array_.name());
  gl.Viewport(1, 2, 3, 4);
  gl.Scissor(0, 0, 1, 1);
  gl.BlendFunc(GL_ZERO, GL_ONE);
  gl.CullFace(GL_FRONT_AND_BACK);
  for (GLuint unit = 0; unit < 3; ++unit) {
    gl.BindTextureUnit(unit, texture_.name());
    gl.BindSampler(unit, sampler_.name());
    gl.BindImageTexture(unit, texture_.name(), 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
    gl.BindBufferRange(GL_SHADER_STORAGE_BUFFER, unit, buffer_.name(), 256, 512);
    gl.BindBufferBase(GL_UNIFORM_BUFFER, unit, buffer_.name());
  }
  gl.BindBuffer(GL_SHADER_STORAGE_BUFFER, 0);
  gl.BindBuffer(GL_PIXEL_PACK_BUFFER, buffer_.name());
  gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer_.name());
  set(true);
}

UnusualGlState::~UnusualGlState() {
  gl_.UseProgram(0);
  set(false);
}

void UnusualGlState::set(bool unusual) const {
  for (const GLenum name : switches) (unusual ? gl_.Enable : gl_.Disable)(name);
  for (const GLenum name : stores) gl_.PixelStorei(name, unusual ? 3 : 0);
  gl_.ActiveTexture(unusual ? GL_TEXTURE5 : GL_TEXTURE0);
  gl_.ColorMask(GL_TRUE, !unusual, GL_TRUE, !unusual);
  gl_.PolygonMode(GL_FRONT_AND_BACK, unusual ? GL_LINE : GL_FILL);
  gl_.PointSize(unusual ? 5 : 1);
  gl_.ClipControl(unusual ? GL_UPPER_LEFT : GL_LOWER_LEFT, unusual ? GL_ZERO_TO_ONE : GL_NEGATIVE_ONE_TO_ONE);
}

}  // namespace crosspass
