#include "backends/opengl/gl_memory.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

// Failure is read off the object, since glGetError could take an application's own error.
[[noreturn]] void no_room(const Gl& gl, std::string_view what, std::size_t bytes) {
  require_live(gl);
  gl.GetError();
  unsupported("OpenGL has no room for a {} of {}", what, format_bytes(bytes));
}

}  // namespace

GLuint GlMemory::view(const Gl& gl, PixelFormat format) {
  if (format == layout().shape.format) return name_;
  GlObject& view = views_[format];
  if (view.name() == 0) {
    GLint immutable = GL_FALSE;
    gl.GetTextureParameteriv(name_, GL_TEXTURE_IMMUTABLE_FORMAT, &immutable);
    if (immutable == GL_FALSE) unsupported("a view needs a texture that was made with glTexStorage2D");
    GLuint name = 0;
    gl.GenTextures(1, &name);  // A view needs a name that has no target yet.
    view = GlObject::adopt(gl, GlObject::Kind::texture, name);
    gl.TextureView(name, GL_TEXTURE_2D, name_, to_gl_format(format).internal, 0, 1, 0, 1);
  }
  return view.name();
}

GlObject make_gl_texture(const Gl& gl, const Shape& shape) {
  GlObject texture(gl, GlObject::Kind::texture);
  gl.TextureStorage2D(texture.name(), 1, to_gl_format(shape.format).internal, shape.size.width,
                      shape.size.height);
  GLint width = 0;
  gl.GetTextureLevelParameteriv(texture.name(), 0, GL_TEXTURE_WIDTH, &width);
  if (width != shape.size.width) no_room(gl, "texture", shape.bytes());
  // Image units and OpenCL need the texture to be complete by its own parameters.
  gl.TextureParameteri(texture.name(), GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  gl.TextureParameteri(texture.name(), GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  return texture;
}

GlObject make_gl_buffer(const Gl& gl, std::size_t bytes, GLbitfield flags) {
  GlObject buffer(gl, GlObject::Kind::buffer);
  gl.NamedBufferStorage(buffer.name(), static_cast<GLsizeiptr>(bytes), nullptr, flags);
  GLint64 size = 0;
  gl.GetNamedBufferParameteri64v(buffer.name(), GL_BUFFER_SIZE, &size);
  if (static_cast<std::size_t>(size) != bytes) no_room(gl, "buffer", bytes);
  return buffer;
}

MappedGlBuffer make_mapped_gl_buffer(const Gl& gl, std::size_t bytes) {
  constexpr GLbitfield mapping =
      GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
  GlObject buffer = make_gl_buffer(gl, bytes, mapping | GL_CLIENT_STORAGE_BIT | GL_DYNAMIC_STORAGE_BIT);
  void* data = gl.MapNamedBufferRange(buffer.name(), 0, static_cast<GLsizeiptr>(bytes), mapping);
  if (data == nullptr) no_room(gl, "mapped buffer", bytes);
  return {std::move(buffer), static_cast<std::byte*>(data)};
}

}  // namespace crosspass
