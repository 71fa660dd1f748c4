#include "library/operands.hpp"

#include "backends/opencl/cl_device.hpp"
#include "backends/opengl/gl_device.hpp"
#include "core/fail.hpp"
#include "core/plan_check.hpp"

namespace crosspass {
namespace {

const Layout& expect_place(const Ends& ends, std::size_t index, Place given) {
  const Layout& layout = ends.layouts[index];
  const Place wanted =
      ends.device == nullptr ? Place::host : place_of(ends.device->info().api, layout.storage);
  if (given != wanted)
    bad_input("the job was prepared for {}, and was given {}", to_string(wanted), to_string(given));
  return layout;
}

void expect_shape(const Layout& layout, const Shape& given) {
  if (given == layout.shape) return;
  bad_input("the job was prepared for {} {}, and was given {} {}", to_string(layout.shape.size),
            to_string(layout.shape.format), to_string(given.size), to_string(given.format));
}

void expect_bytes(const Layout& layout, std::size_t given) {
  if (given < layout.bytes())
    bad_input("the buffer has {} bytes, and the job needs {}", given, layout.bytes());
}

/// Mesa's compatibility profile has no GL_TEXTURE_TARGET query, but only a 2D texture can be bound as one.
void expect_2d(GlDevice& device, GLuint texture) {
  const GlState::Scope scope(device.state());
  device.state().bind_texture(0, texture, 0);
  if (static_cast<GLuint>(gl_integer(device.gl(), GL_TEXTURE_BINDING_2D)) == texture) return;
  device.gl().GetError();
  bad_input("texture {} is not a GL_TEXTURE_2D", texture);
}

}  // namespace

Memory& Operand::borrow(ConstImageView pixels, const Ends& ends, std::size_t index) {
  expect_shape(expect_place(ends, index, Place::host), pixels.shape);
  if (pixels.data == nullptr) bad_input("the image has no data");
  check_layout({Storage::host, pixels.shape, pixels.stride}, {});
  return memory_.emplace<Memory>(pixels);
}

Memory& Operand::borrow(GlTexture texture, const Ends& ends, std::size_t index) {
  const Layout& layout = expect_place(ends, index, Place::gl_texture);
  auto& device = static_cast<GlDevice&>(*ends.device);
  const Gl& gl = device.gl();
  if (gl.IsTexture(texture.name) != GL_TRUE)
    bad_input("{} is not a texture in the current GL context", texture.name);

  const auto level = [&](GLenum name) {
    GLint value = 0;
    gl.GetTextureLevelParameteriv(texture.name, 0, name, &value);
    return value;
  };
  const Size size{level(GL_TEXTURE_WIDTH), level(GL_TEXTURE_HEIGHT)};
  if (size.width == 0) bad_input("texture {} has no level 0", texture.name);
  expect_shape(layout, {size, from_gl_format(level(GL_TEXTURE_INTERNAL_FORMAT))});

  if (texture.name != known_2d_texture_) expect_2d(device, texture.name);
  known_2d_texture_ = texture.name;

  auto& memory = memory_.emplace<GlMemory>(device, layout, texture.name);
  device.assume_stored(memory);
  return memory;
}

Memory& Operand::borrow(GlBuffer buffer, const Ends& ends, std::size_t index) {
  const Layout& layout = expect_place(ends, index, Place::gl_buffer);
  auto& device = static_cast<GlDevice&>(*ends.device);
  if (device.gl().IsBuffer(buffer.name) != GL_TRUE)
    bad_input("{} is not a buffer in the current GL context", buffer.name);
  GLint64 bytes = 0;
  device.gl().GetNamedBufferParameteri64v(buffer.name, GL_BUFFER_SIZE, &bytes);
  expect_bytes(layout, bytes);

  auto& memory = memory_.emplace<GlMemory>(device, layout, buffer.name);
  device.assume_stored(memory);
  return memory;
}

Memory& Operand::borrow(ClMem object, const Ends& ends, std::size_t index) {
  if (object.handle == nullptr) bad_input("the OpenCL memory object is null");
  const auto type = cl_query<cl_mem_object_type>(clGetMemObjectInfo, object.handle, CL_MEM_TYPE);
  const Layout& layout =
      expect_place(ends, index, type == CL_MEM_OBJECT_BUFFER ? Place::cl_buffer : Place::cl_image);
  if (cl_query<cl_context>(clGetMemObjectInfo, object.handle, CL_MEM_CONTEXT) !=
      static_cast<ClDevice&>(*ends.device).context()) {
    bad_input("the OpenCL memory object is not in the context of the session's queue");
  }
  if (type == CL_MEM_OBJECT_BUFFER) {
    expect_bytes(layout, cl_query<std::size_t>(clGetMemObjectInfo, object.handle, CL_MEM_SIZE));
  } else {
    if (type != CL_MEM_OBJECT_IMAGE2D) bad_input("the OpenCL image is not 2D");
    const auto side = [&](cl_image_info name) {
      return static_cast<int>(cl_query<std::size_t>(clGetImageInfo, object.handle, name));
    };
    expect_shape(layout,
                 {{side(CL_IMAGE_WIDTH), side(CL_IMAGE_HEIGHT)},
                  from_cl_format(cl_query<cl_image_format>(clGetImageInfo, object.handle, CL_IMAGE_FORMAT))});
  }
  check_cl(clRetainMemObject(object.handle), "clRetainMemObject");
  return memory_.emplace<ClMemory>(*ends.device, layout, ClMemHandle(object.handle));
}

void Operand::prepare_for(NextUse use) {
  auto* memory = std::get_if<GlMemory>(&memory_);
  if (memory == nullptr) return;
  auto& device = static_cast<GlDevice&>(*memory->device());
  if (use == NextUse::any) return device.issue(all_barriers);

  // In the order of `NextUse`, after `any`.
  constexpr Access accesses[] = {Access::sampled, Access::image, Access::storage, Access::target,
                                 Access::transfer};
  const Touch touch{&memory->history(),
                    barrier_for(accesses[static_cast<std::size_t>(use) - 1], memory->layout().storage)};
  device.synchronize({&touch, 1});
}

bool Operand::aliases(const Operand& other) const {
  if (memory_.index() != other.memory_.index()) return false;
  if (const auto* mine = std::get_if<ClMemory>(&memory_))
    return mine->handle() == std::get<ClMemory>(other.memory_).handle();
  const auto* mine = std::get_if<GlMemory>(&memory_);
  const auto* theirs = std::get_if<GlMemory>(&other.memory_);
  return mine != nullptr && mine->name() == theirs->name() &&
         mine->layout().storage == theirs->layout().storage;
}

}  // namespace crosspass
