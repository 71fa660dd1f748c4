#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "crosspass/image.hpp"
#include "crosspass/source.hpp"

// A plan is plain data: named resources, and the passes that touch them, in order. Workloads make
// plans and devices run them; neither knows the other.
namespace crosspass {

enum class Storage {
  image,   ///< A GL texture or a CL image.
  buffer,  ///< Rows in linear device memory.
  host,    ///< Rows in host memory. Only copies touch it.
};

struct Layout {
  Storage storage = Storage::buffer;
  Shape shape;
  std::size_t stride = shape.row_bytes();  ///< Bytes between rows. An image keeps the default.

  [[nodiscard]] std::size_t bytes() const { return stride * shape.size.height; }
  auto operator<=>(const Layout&) const = default;
};

/// A layout whose linear rows start on 16-byte boundaries, so that kernels can use wide accesses.
Layout aligned_layout(Storage storage, Shape shape);

enum class Role {
  input,    ///< Supplied at each run, and never written.
  output,   ///< Supplied at each run.
  scratch,  ///< Owned by the prepared plan.
};

struct Resource {
  std::string name;
  Role role = Role::scratch;
  Layout layout;
  /// Scratch only: what it holds before the first run, in tight rows. If empty, it starts undefined.
  std::vector<std::byte> contents;

  bool operator==(const Resource&) const = default;
};

/// How a pass reaches a resource. GL barriers are derived from this.
enum class Access {
  sampled,   ///< `sampler2D`, or a read-only CL image.
  image,     ///< `image2D`, or a CL image.
  storage,   ///< A storage block, or a `global` pointer.
  uniform,   ///< A uniform block, or a `constant` pointer.
  target,    ///< A colour attachment.
  transfer,  ///< A clear, copy, upload or read-back.
};

enum class Use { read, write, read_write };
enum class Filter { nearest, linear };
enum class Wrap { clamp, repeat, mirror };

struct Binding {
  std::string name;      ///< The kernel's name for it: argument, sampler, image, block or output.
  std::string resource;  ///< The plan's name for it.
  Access access = Access::storage;
  Use use = Use::read;
  Filter filter = Filter::nearest;
  Wrap wrap = Wrap::clamp;
  /// GL only: shows an image's bits as another format of the same pixel size.
  std::optional<PixelFormat> view;

  bool operator==(const Binding&) const = default;
};

using Defines = std::map<std::string, std::string>;

/// Plain uniforms or scalar kernel arguments, converted to whichever type the kernel declares.
using Uniforms = std::map<std::string, std::vector<double>>;

/// What dispatches and draws have in common. Bindings and uniforms that the kernel does not declare
/// are ignored, since a compiler may drop them.
struct Kernel {
  Source source;  ///< OpenCL C, a compute shader, or a fragment shader.
  Defines defines;
  std::vector<Binding> bindings;
  Uniforms uniforms;
  /// At most how often one invocation's loops turn, in all. Some devices cut loops short.
  std::int64_t loop_iterations = 0;
  /// OpenCL only. The kernel is refused, once compiled, if the driver gives it any private memory.
  bool must_not_spill = false;

  bool operator==(const Kernel&) const = default;
};

struct Dispatch {
  Kernel kernel;
  std::string entry;             ///< OpenCL only; may be empty if the source has one kernel.
  Size group;                    ///< Invocations per group. A compute shader must declare the same.
  Size grid;                     ///< Groups.
  std::size_t shared_bytes = 0;  ///< Declared so that a plan can be refused before it is compiled.

  bool operator==(const Dispatch&) const = default;
};

enum class Primitive { triangles, points };

/// Draws without vertex buffers. The targets are the bindings with `Access::target`; there may be none.
struct Draw {
  Kernel kernel;
  Source vertex_source;
  Size viewport;
  Primitive primitive = Primitive::triangles;
  int vertices = 3;
  int instances = 1;
  bool additive = false;  ///< Blends by adding to the target.

  bool operator==(const Draw&) const = default;
};

struct Clear {
  std::string resource;
  std::byte value{};  ///< Every byte gets this.

  bool operator==(const Clear&) const = default;
};

struct Copy {
  std::string from;
  std::string to;

  bool operator==(const Copy&) const = default;
};

struct Pass {
  std::string name;
  std::variant<Dispatch, Draw, Clear, Copy> work;

  bool operator==(const Pass&) const = default;
};

struct Plan {
  std::vector<Resource> resources;
  std::vector<Pass> passes;

  /// The layouts of the inputs, or of the outputs, in the order that a run takes them.
  [[nodiscard]] std::vector<Layout> layouts(Role role) const;
  /// Throws `bad_input` if there is no such resource.
  [[nodiscard]] std::size_t index_of(const std::string& resource) const;

  bool operator==(const Plan&) const = default;
};

/// Everything that a pass touches. Clears and copies appear as `Access::transfer`.
std::vector<Binding> bindings_of(const Pass& pass);

}  // namespace crosspass
