#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "crosspass/workload.hpp"

// A user's workload as plain data: what a workload.toml says, or what `compare` makes of loose kernel files.
// Each `where` is a "file:line" for messages.
namespace crosspass {

/// Arithmetic on the image's size, the parameters and the tunables.
struct Formula {
  std::string text;
  std::string where;
};
using Formulas = std::vector<Formula>;

struct ResourceSpec {
  std::string name;
  Role role = Role::scratch;
  std::optional<PixelFormat> format;  ///< The problem's if empty.
  Formulas size;                      ///< Width and height; the problem's if empty.
};

struct BindingSpec {
  std::string port;
  std::string resource;
  std::string where;
  std::optional<PixelFormat> view;
  Filter filter = Filter::linear;
  Wrap wrap = Wrap::clamp;
};

struct PassSpec {
  std::string where;
  Backend backend = Backend::opencl;
  Source source;
  std::optional<Source> vertex_source;
  std::string entry;
  std::vector<std::string> clears;
  std::vector<BindingSpec> bindings;
  std::map<std::string, Formulas> uniforms;
  std::map<std::string, Formula> defines;
  Formulas group;  ///< These three are pairs, or empty.
  Formulas grid;
  Formulas pixels_per_invocation;
  std::string over;  ///< The resource whose size is covered.
};

struct VariantSpec {
  std::string name;
  std::vector<Tunable> tunables;
  Formulas constraints;
  std::vector<PassSpec> passes;
};

struct Manifest {
  std::string name;
  std::string summary;
  std::string extends;
  std::optional<PixelFormat> format;
  std::optional<Size> size;
  std::optional<double> tolerance;
  std::string sample_input;
  std::string sample_output;
  Settings parameters;  ///< With their defaults. A vector's numbers are joined by colons.
  std::vector<ResourceSpec> resources;
  std::vector<VariantSpec> variants;
};

inline constexpr std::size_t max_manifest_bytes = std::size_t{1} << 20;

/// Kernel files are read through `read`, relative to the manifest. Throws `bad_input`.
Manifest parse_manifest(std::string_view text, const std::string& path, const FileReader& read);

/// Reads a user's file, within the limit for kernels.
std::string read_kernel_file(const std::string& path);

/// By the ending of a kernel file's name; for ".glsl", by whether it declares a group.
Backend backend_of(const Source& source);

/// Plans each variant once, so that what is wrong with a manifest shows here and not on a device.
Workload make_workload(Manifest manifest);

}  // namespace crosspass
