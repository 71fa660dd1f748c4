#pragma once

#include <variant>

#include "backends/machine.hpp"
#include "backends/opencl/cl_memory.hpp"
#include "backends/opengl/gl_memory.hpp"
#include "crosspass/session.hpp"

namespace crosspass {

/// An application's texture, buffer, image or host memory, checked and seen as `Memory` for one run.
/// Borrowing allocates nothing.
class Operand : Immovable {
 public:
  /// These throw `bad_input` unless it is in the place, and of the size and format, that `ends` has.
  Memory& borrow(ConstImageView pixels, const Ends& ends, std::size_t index);
  Memory& borrow(GlTexture texture, const Ends& ends, std::size_t index);
  Memory& borrow(GlBuffer buffer, const Ends& ends, std::size_t index);
  Memory& borrow(ClMem object, const Ends& ends, std::size_t index);

  /// Issues the barrier that the application's next use of a GL output needs.
  void prepare_for(NextUse use);

  /// Whether both are the same object on a device.
  [[nodiscard]] bool aliases(const Operand& other) const;

  void release() { memory_.emplace<std::monostate>(); }

 private:
  std::variant<std::monostate, Memory, GlMemory, ClMemory> memory_;

  GLuint known_2d_texture_ = 0;
};

}  // namespace crosspass
