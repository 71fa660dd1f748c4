#pragma once

#include <map>

#include "backends/opengl/gl_api.hpp"
#include "backends/opengl/gl_state.hpp"
#include "core/barrier_tracker.hpp"
#include "core/device.hpp"

namespace crosspass {

/// A GL texture or buffer. Pinned host memory is a buffer that stays mapped.
class GlMemory : public Memory {
 public:
  GlMemory(Device& device, const Layout& layout, GlObject object, std::byte* mapped = nullptr)
      : Memory(&device, layout, mapped), name_(object.name()), object_(std::move(object)) {}
  /// Refers to an application's object.
  GlMemory(Device& device, const Layout& layout, GLuint name) : Memory(&device, layout), name_(name) {}

  [[nodiscard]] GLuint name() const { return name_; }
  [[nodiscard]] AccessHistory& history() { return history_; }

  /// An application's texture may have parameters that would spoil the access. Ours have none.
  void ready_for(Access access, GlState& state) const {
    if (object_.name() == 0 && layout().storage == Storage::image)
      state.neutralize(name_, layout().shape.format, access);
  }

  /// The texture with its bits read as `format`. The first call for a format makes the view.
  GLuint view(const Gl& gl, PixelFormat format);

 private:
  GLuint name_;
  GlObject object_;
  AccessHistory history_;
  std::map<PixelFormat, GlObject> views_;
};

inline GlMemory& gl_memory(Memory& memory) { return static_cast<GlMemory&>(memory); }

/// These throw `unsupported` if the driver has no room.
GlObject make_gl_texture(const Gl& gl, const Shape& shape);
GlObject make_gl_buffer(const Gl& gl, std::size_t bytes, GLbitfield flags);

struct MappedGlBuffer {
  GlObject object;
  std::byte* data = nullptr;
};

/// A buffer in host memory, mapped persistently and coherently for reading and writing.
MappedGlBuffer make_mapped_gl_buffer(const Gl& gl, std::size_t bytes);

}  // namespace crosspass
