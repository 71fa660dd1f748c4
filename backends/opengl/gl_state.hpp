#pragma once

#include <array>
#include <optional>

#include "backends/opengl/gl_api.hpp"
#include "core/device.hpp"

namespace crosspass {

/// Every change to a context's state goes through here. In a borrowed context, each piece is saved when
/// it is first changed, and put back when the outermost `Scope` ends, so only what is used is paid for.
class GlState : Immovable {
 public:
  /// Binding points of each kind that a pass may use: the least that GL 4.3 promises.
  static constexpr int units = 8;

  class Scope : Immovable {
   public:
    explicit Scope(GlState& state) : state_(state) { ++state_.depth_; }
    ~Scope() {
      if (--state_.depth_ == 0 && state_.borrowed_) state_.restore();
    }

   private:
    GlState& state_;
  };

  GlState(const Gl& gl, bool borrowed);

  void use_program(GLuint program);
  void bind_texture(int unit, GLuint texture, GLuint sampler);
  void bind_image(int unit, GLuint texture, GLenum access, GLenum format);
  /// `target` is GL_SHADER_STORAGE_BUFFER or GL_UNIFORM_BUFFER.
  void bind_buffer(GLenum target, int unit, GLuint buffer, std::size_t bytes);
  /// Sets up a pixel transfer with unpadded rows of `row_pixels`. Buffer 0 means host memory.
  void begin_transfer(bool pack, GLuint buffer, int row_pixels);
  /// Sets the state that bears on any draw. Each of its colour attachments also needs `begin_attachment`.
  void begin_draw(GLuint framebuffer, GLuint vertex_array, Size viewport);
  void begin_attachment(int index, bool additive);
  /// Sets aside those parameters of an application's texture that would spoil this access to it.
  void neutralize(GLuint texture, PixelFormat format, Access access);

 private:
  struct Texture {
    GLint texture, sampler;
  };
  struct ImageUnit {
    GLint texture, level, layered, layer, access, format;
  };
  struct BufferRange {
    GLint buffer;
    GLint64 start, size;
  };
  struct BufferTarget {
    std::optional<GLint> generic;
    std::array<std::optional<BufferRange>, units> ranges;
  };
  struct Transfer {
    GLint buffer;
    std::array<GLint, 5> store;
  };
  struct Attachment {
    GLboolean blend = GL_FALSE;
    std::array<GLboolean, 4> mask{GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE};
  };
  using Blending = std::array<GLint, 6>;
  struct TextureParameter {
    GLuint texture;
    GLenum name;
    std::array<GLint, 4> value;
  };
  struct Drawing {
    GLint framebuffer, vertex_array;
    std::array<GLfloat, 4> viewport;
    GLboolean scissor;
    std::uint32_t enabled;  ///< Bit n is for `switches_[n]`.
    std::array<GLint, 2> polygon_mode;
    GLfloat point_size;
    GLint clip_origin, clip_depth, clamp_colour;
  };
  struct Saved {
    int unit_count = 0;  ///< Nothing is saved for the units from here on.
    std::optional<GLint> program;
    std::optional<GLint> active_texture;
    std::array<std::optional<Texture>, units> textures;
    std::array<std::optional<ImageUnit>, units> images;
    std::array<BufferTarget, 2> buffers;
    std::array<std::optional<Transfer>, 2> transfers;
    std::optional<Drawing> drawing;
    std::array<std::optional<Attachment>, units> attachments;
    std::array<std::optional<Blending>, units> blendings;
  };

  /// Whether the caller has yet to save this unit's piece. If so, `restore` will look at that unit.
  template <class Piece>
  bool must_save(const std::array<std::optional<Piece>, units>& pieces, int unit);
  [[nodiscard]] Drawing read_drawing() const;
  void write_drawing(const Drawing& drawing);
  void write_attachment(GLuint index, const Attachment& attachment);
  void write_blending(GLuint index, const Blending& blending) const;
  void activate_texture_unit(GLint unit_name);
  void write_transfer(bool pack, const Transfer& transfer) const;
  void restore();

  const Gl& gl_;
  bool borrowed_;
  bool compatibility_;
  int depth_ = 0;
  std::vector<GLenum> switches_;  ///< Capabilities that must be off for a draw.
  Saved saved_;
  std::vector<TextureParameter> saved_parameters_;
  GLint active_texture_ = 0;  ///< Known while it is saved.
  /// What the context holds: always if it is ours, and else while that piece is saved.
  Drawing drawing_{};
  std::array<Attachment, units> attachments_;
};

}  // namespace crosspass
