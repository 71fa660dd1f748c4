#pragma once

#include <optional>
#include <string>
#include <vector>

#include "crosspass/backend.hpp"
#include "crosspass/plan.hpp"

// What a user's kernel declares. It is read from the text: plans are made without a device, and GL's own
// reflection gives neither lines, nor image formats, nor shared memory. The device checks the result.
namespace crosspass {

struct Declaration {
  std::string name;
  std::string type;   ///< Without `*` and array sizes.
  std::string where;  ///< "blur.comp:12"
  int count = 0;      ///< Array elements; 0 if it is not an array of known size.
};

/// A sampler, image, block, pointer argument or fragment output.
struct KernelPort : Declaration {
  Access access = Access::storage;
  Use use = Use::read;
  std::string instance;               ///< A block's other name: its instance's, or its only member's.
  std::optional<PixelFormat> format;  ///< From a layout qualifier, or a pointer's type.
  bool integer = false;               ///< A sampler, image or output of integers.
  std::vector<Declaration> members;   ///< Of a uniform block.
};

struct KernelValue : Declaration {
  bool needs_value = true;  ///< False if it has an initializer, or is never used.
};

struct SharedArray : Declaration {
  std::size_t bytes = 0;
  bool assigned = false;     ///< Somewhere, with a plain `=`.
  bool accumulated = false;  ///< Somewhere, with an atomic, `+=` or `++`.
};

/// A fragment shader's input, with the vertex shader's declaration of it.
struct Varying {
  std::string declaration;
  std::vector<Declaration> targets;  ///< What the vertex shader assigns to.
};

struct KernelInterface {
  std::string version;  ///< Its "#version ..." line, if it has one.
  std::vector<KernelPort> ports;
  std::vector<KernelValue> values;
  std::vector<SharedArray> shared;
  std::vector<Varying> varyings;
  bool is_legacy = false;  ///< GLSL from before `in` and `out`.
  bool uses_texture_coordinate = false;
  std::string exponential_at;  ///< Where it first calls `exp`, if it does.

  std::optional<Size> group;
  /// The text between the brackets that declare the group.
  std::size_t group_offset = 0;
  std::size_t group_length = 0;

  [[nodiscard]] std::size_t shared_bytes() const;
};

/// `entry` picks among an OpenCL file's kernels, and may be empty if it has one. Throws `bad_input`.
KernelInterface read_interface(const Source& source, Backend backend, const std::string& entry = {});

/// How many numbers a scalar, vector or matrix type holds.
int components_of(std::string_view type);

}  // namespace crosspass
