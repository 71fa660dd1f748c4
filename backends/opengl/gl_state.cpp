#include "backends/opengl/gl_state.hpp"

#include <algorithm>
#include <bit>

namespace crosspass {
namespace {

struct BufferNames {
  GLenum target, binding, start, size;
};
constexpr BufferNames buffer_names[] = {
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
     GL_SHADER_STORAGE_BUFFER_SIZE},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE},
};

struct TransferNames {
  GLenum target, binding;
  std::array<GLenum, 5> store;
};
constexpr TransferNames transfer_names[] = {
    {GL_PIXEL_UNPACK_BUFFER,
     GL_PIXEL_UNPACK_BUFFER_BINDING,
     {GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS,
      GL_UNPACK_SWAP_BYTES}},
    {GL_PIXEL_PACK_BUFFER,
     GL_PIXEL_PACK_BUFFER_BINDING,
     {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS, GL_PACK_SWAP_BYTES}},
};

constexpr std::array<GLenum, 6> blending_names{GL_BLEND_SRC_RGB,      GL_BLEND_DST_RGB,
                                               GL_BLEND_SRC_ALPHA,    GL_BLEND_DST_ALPHA,
                                               GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA};

}  // namespace

GlState::GlState(const Gl& gl, bool borrowed)
    : gl_(gl),
      borrowed_(borrowed),
      compatibility_((gl_integer(gl, GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT) != 0),
      // Depth, stencil and multisample state cannot act: no framebuffer of ours has such buffers.
      switches_{GL_CULL_FACE, GL_RASTERIZER_DISCARD, GL_COLOR_LOGIC_OP,
                GL_DITHER,    GL_POLYGON_SMOOTH,     GL_PROGRAM_POINT_SIZE} {
  for (GLenum plane = 0; plane < 8; ++plane) switches_.push_back(GL_CLIP_DISTANCE0 + plane);
  if (compatibility_) switches_.insert(switches_.end(), {GL_ALPHA_TEST, GL_POINT_SMOOTH, GL_POLYGON_STIPPLE});
  drawing_ = read_drawing();
  saved_parameters_.reserve(std::size_t{3} * 3 * units);  // So that no run allocates.
}

void GlState::use_program(GLuint program) {
  if (borrowed_ && !saved_.program) saved_.program = gl_integer(gl_, GL_CURRENT_PROGRAM);
  gl_.UseProgram(program);
}

template <class Piece>
bool GlState::must_save(const std::array<std::optional<Piece>, units>& pieces, int unit) {
  if (!borrowed_ || pieces[unit]) return false;
  saved_.unit_count = std::max(saved_.unit_count, unit + 1);
  return true;
}

void GlState::activate_texture_unit(GLint unit_name) {
  if (!borrowed_ || std::exchange(active_texture_, unit_name) != unit_name) gl_.ActiveTexture(unit_name);
}

void GlState::bind_texture(int unit, GLuint texture, GLuint sampler) {
  if (borrowed_ && !saved_.active_texture)
    saved_.active_texture = active_texture_ = gl_integer(gl_, GL_ACTIVE_TEXTURE);
  activate_texture_unit(GL_TEXTURE0 + unit);
  if (must_save(saved_.textures, unit)) {
    saved_.textures[unit] = {gl_integer(gl_, GL_TEXTURE_BINDING_2D), gl_integer(gl_, GL_SAMPLER_BINDING)};
  }
  gl_.BindTexture(GL_TEXTURE_2D, texture);
  gl_.BindSampler(unit, sampler);
}

void GlState::bind_image(int unit, GLuint texture, GLenum access, GLenum format) {
  if (must_save(saved_.images, unit)) {
    const auto read = [&](GLenum name) { return gl_integer(gl_, name, unit); };
    saved_.images[unit] = {read(GL_IMAGE_BINDING_NAME),    read(GL_IMAGE_BINDING_LEVEL),
                           read(GL_IMAGE_BINDING_LAYERED), read(GL_IMAGE_BINDING_LAYER),
                           read(GL_IMAGE_BINDING_ACCESS),  read(GL_IMAGE_BINDING_FORMAT)};
  }
  gl_.BindImageTexture(unit, texture, 0, GL_FALSE, 0, access, format);
}

void GlState::bind_buffer(GLenum target, int unit, GLuint buffer, std::size_t bytes) {
  const int kind = target == GL_SHADER_STORAGE_BUFFER ? 0 : 1;
  BufferTarget& saved = saved_.buffers[kind];
  if (must_save(saved.ranges, unit)) {
    const BufferNames& names = buffer_names[kind];
    if (!saved.generic) saved.generic = gl_integer(gl_, names.binding);
    BufferRange& range = saved.ranges[unit].emplace(BufferRange{gl_integer(gl_, names.binding, unit)});
    if (range.buffer != 0) {
      gl_.GetInteger64i_v(names.start, unit, &range.start);
      gl_.GetInteger64i_v(names.size, unit, &range.size);
    }
  }
  gl_.BindBufferRange(target, unit, buffer, 0, static_cast<GLsizeiptr>(bytes));
}

void GlState::begin_transfer(bool pack, GLuint buffer, int row_pixels) {
  if (std::optional<Transfer>& saved = saved_.transfers[pack]; borrowed_ && !saved) {
    const TransferNames& names = transfer_names[pack];
    saved = Transfer{gl_integer(gl_, names.binding)};
    for (std::size_t i = 0; i < names.store.size(); ++i) saved->store[i] = gl_integer(gl_, names.store[i]);
  }
  write_transfer(pack, {static_cast<GLint>(buffer), {1, row_pixels, 0, 0, GL_FALSE}});
}

void GlState::write_transfer(bool pack, const Transfer& transfer) const {
  const TransferNames& names = transfer_names[pack];
  gl_.BindBuffer(names.target, transfer.buffer);
  for (std::size_t i = 0; i < names.store.size(); ++i) gl_.PixelStorei(names.store[i], transfer.store[i]);
}

void GlState::begin_draw(GLuint framebuffer, GLuint vertex_array, Size viewport) {
  if (borrowed_ && !saved_.drawing) saved_.drawing = drawing_ = read_drawing();
  write_drawing({
      .framebuffer = static_cast<GLint>(framebuffer),
      .vertex_array = static_cast<GLint>(vertex_array),
      .viewport = {0, 0, static_cast<GLfloat>(viewport.width), static_cast<GLfloat>(viewport.height)},
      .polygon_mode = {GL_FILL, GL_FILL},
      .point_size = 1,
      .clip_origin = GL_LOWER_LEFT,
      .clip_depth = GL_NEGATIVE_ONE_TO_ONE,
      .clamp_colour = GL_FIXED_ONLY,
  });
}

void GlState::begin_attachment(int index, bool additive) {
  if (must_save(saved_.attachments, index)) {
    attachments_[index].blend = gl_.IsEnabledi(GL_BLEND, index);
    gl_.GetBooleani_v(GL_COLOR_WRITEMASK, index, attachments_[index].mask.data());
    saved_.attachments[index] = attachments_[index];
  }
  write_attachment(index, {.blend = static_cast<GLboolean>(additive)});
  if (!additive) return;

  if (must_save(saved_.blendings, index)) {
    std::ranges::transform(blending_names, saved_.blendings[index].emplace().begin(),
                           [&](GLenum name) { return gl_integer(gl_, name, index); });
  }
  write_blending(index, {GL_ONE, GL_ONE, GL_ONE, GL_ONE, GL_FUNC_ADD, GL_FUNC_ADD});
}

void GlState::write_attachment(GLuint index, const Attachment& attachment) {
  const auto& [blend, mask] = attachment;
  const Attachment present = std::exchange(attachments_[index], attachment);
  if (blend != present.blend) (blend ? gl_.Enablei : gl_.Disablei)(GL_BLEND, index);
  if (mask != present.mask) gl_.ColorMaski(index, mask[0], mask[1], mask[2], mask[3]);
}

void GlState::write_blending(GLuint index, const Blending& blending) const {
  gl_.BlendFuncSeparatei(index, blending[0], blending[1], blending[2], blending[3]);
  gl_.BlendEquationSeparatei(index, blending[4], blending[5]);
}

void GlState::neutralize(GLuint texture, PixelFormat format, Access access) {
  using Value = std::array<GLint, 4>;
  const auto require = [&](GLenum name, Value wanted, GLint also_fine = -1) {
    Value value{};
    gl_.GetTextureParameteriv(texture, name, value.data());
    if (value == wanted || value[0] == also_fine) return;
    saved_parameters_.push_back({texture, name, value});
    gl_.TextureParameteriv(texture, name, wanted.data());
  };
  require(GL_TEXTURE_BASE_LEVEL, {0});
  if (access == Access::target) return;
  // Our sampler object stands in for the texture's filters.
  if (access == Access::sampled)
    return require(GL_TEXTURE_SWIZZLE_RGBA, {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA});

  // Image units and copies fail on a texture that its own filters leave incomplete.
  if (format.is_float() || format.is_unorm()) return require(GL_TEXTURE_MIN_FILTER, {GL_NEAREST}, GL_LINEAR);
  require(GL_TEXTURE_MIN_FILTER, {GL_NEAREST});
  require(GL_TEXTURE_MAG_FILTER, {GL_NEAREST});
}

GlState::Drawing GlState::read_drawing() const {
  Drawing drawing{
      .framebuffer = gl_integer(gl_, GL_DRAW_FRAMEBUFFER_BINDING),
      .vertex_array = gl_integer(gl_, GL_VERTEX_ARRAY_BINDING),
      .scissor = gl_.IsEnabledi(GL_SCISSOR_TEST, 0),
      .clip_origin = GL_LOWER_LEFT,
      .clip_depth = GL_NEGATIVE_ONE_TO_ONE,
      .clamp_colour = compatibility_ ? gl_integer(gl_, GL_CLAMP_FRAGMENT_COLOR) : GL_FIXED_ONLY,
  };
  gl_.GetFloati_v(GL_VIEWPORT, 0, drawing.viewport.data());
  gl_.GetFloatv(GL_POINT_SIZE, &drawing.point_size);
  gl_.GetIntegerv(GL_POLYGON_MODE, drawing.polygon_mode.data());
  if (!compatibility_) drawing.polygon_mode[1] = drawing.polygon_mode[0];
  if (gl_.ClipControl != nullptr) {
    drawing.clip_origin = gl_integer(gl_, GL_CLIP_ORIGIN);
    drawing.clip_depth = gl_integer(gl_, GL_CLIP_DEPTH_MODE);
  }
  for (std::size_t i = 0; i < switches_.size(); ++i) {
    drawing.enabled |= std::uint32_t{gl_.IsEnabled(switches_[i])} << i;
  }
  return drawing;
}

void GlState::write_drawing(const Drawing& drawing) {
  const Drawing present = std::exchange(drawing_, drawing);
  // Deleting an object unbinds it behind our back, so bindings are always set.
  gl_.BindFramebuffer(GL_DRAW_FRAMEBUFFER, drawing.framebuffer);
  gl_.BindVertexArray(drawing.vertex_array);
  gl_.ViewportIndexedfv(0, drawing.viewport.data());
  if (drawing.scissor != present.scissor) (drawing.scissor ? gl_.Enablei : gl_.Disablei)(GL_SCISSOR_TEST, 0);
  for (std::uint32_t changed = drawing.enabled ^ present.enabled; changed != 0; changed &= changed - 1) {
    const int i = std::countr_zero(changed);
    ((drawing.enabled >> i & 1) != 0 ? gl_.Enable : gl_.Disable)(switches_[i]);
  }
  if (const auto [front, back] = drawing.polygon_mode; drawing.polygon_mode != present.polygon_mode) {
    gl_.PolygonMode(GL_FRONT_AND_BACK, front);
    if (back != front) gl_.PolygonMode(GL_BACK, back);
  }
  if (drawing.point_size != present.point_size) gl_.PointSize(drawing.point_size);
  if (drawing.clip_origin != present.clip_origin || drawing.clip_depth != present.clip_depth)
    gl_.ClipControl(drawing.clip_origin, drawing.clip_depth);
  if (drawing.clamp_colour != present.clamp_colour)
    gl_.ClampColor(GL_CLAMP_FRAGMENT_COLOR, drawing.clamp_colour);
}

void GlState::restore() {
  if (saved_.program) gl_.UseProgram(*saved_.program);
  for (int unit = 0; unit < saved_.unit_count; ++unit) {
    if (const auto& texture = saved_.textures[unit]) {
      activate_texture_unit(GL_TEXTURE0 + unit);
      gl_.BindTexture(GL_TEXTURE_2D, texture->texture);
      gl_.BindSampler(unit, texture->sampler);
    }
    if (const auto& image = saved_.images[unit]) {
      gl_.BindImageTexture(unit, image->texture, image->level, image->layered, image->layer, image->access,
                           image->format);
    }
    if (saved_.attachments[unit]) write_attachment(unit, *saved_.attachments[unit]);
    if (saved_.blendings[unit]) write_blending(unit, *saved_.blendings[unit]);
  }
  if (saved_.active_texture) activate_texture_unit(*saved_.active_texture);

  for (int kind = 0; kind < 2; ++kind) {
    const GLenum target = buffer_names[kind].target;
    for (int unit = 0; unit < saved_.unit_count; ++unit) {
      const auto& range = saved_.buffers[kind].ranges[unit];
      if (range && range->size == 0) gl_.BindBufferBase(target, unit, range->buffer);
      if (range && range->size != 0)
        gl_.BindBufferRange(target, unit, range->buffer, range->start, range->size);
    }
    if (const auto& generic = saved_.buffers[kind].generic) gl_.BindBuffer(target, *generic);
  }
  for (const bool pack : {false, true}) {
    if (saved_.transfers[pack]) write_transfer(pack, *saved_.transfers[pack]);
  }
  if (saved_.drawing) write_drawing(*saved_.drawing);
  for (const auto& [texture, name, value] : saved_parameters_)
    gl_.TextureParameteriv(texture, name, value.data());
  saved_parameters_.clear();
  saved_ = {};
}

}  // namespace crosspass
