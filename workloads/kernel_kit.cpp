#include "workloads/kernel_kit.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/embedded.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {

std::span<const EmbeddedFile> embedded_kernels();

std::vector<Tunable> access_tunables(const Target& target, bool stores_pixels) {
  if (target.backend == Backend::gl_fragment) return {};
  const bool gl = target.backend == Backend::gl_compute;
  std::vector<std::string> values{"image"};
  if (gl) values.insert(stores_pixels && !target.limits.is_cpu ? values.begin() : values.end(), "texture");
  if (!gl || !stores_pixels || target.problem.shape.format.pixel_bytes() >= 4) {
    values.insert(target.held_as == Storage::image ? values.end() : values.begin(), "buffer");
  }
  return {{"access", "how pixels are read and written", values}};
}

Path path_of(const Target& target, const Settings& config) {
  if (target.backend == Backend::gl_fragment) return Path::texture;
  const std::string names[] = {"buffer", "image", "texture"};
  const auto path = static_cast<Path>(choose_name(config.text("access"), names, "access"));
  if (path == Path::texture && target.backend == Backend::opencl)
    unsupported("OpenCL reads textures as images");
  return path;
}

std::vector<Tunable> pixel_group_tunables(const Target& target) {
  if (target.backend == Backend::gl_fragment) return {};
  std::vector<Size> groups{{32, 4}, {64, 1}, {16, 16}, {8, 8}};
  if (target.limits.is_cpu) std::swap(groups[0], groups[1]);
  return {group_tunable(target.limits, groups)};
}

Tunable group_tunable(const Limits& limits, const std::vector<Size>& wanted) {
  Tunable tunable{"group", "invocations in a group"};
  for (const Size group : wanted) {
    if (group.area() > limits.group_invocations) continue;
    tunable.values.push_back(group.height == 1 ? std::to_string(group.width) : to_string(group));
  }
  if (tunable.values.empty()) tunable.values.push_back(std::to_string(limits.group_invocations));
  return tunable;
}

Tunable fill_tunable(std::vector<std::string> values) {
  return {"fill", "invocations to launch for each compute unit", std::move(values)};
}

int groups_to_fill(const Target& target, const Settings& config) {
  return target.limits.compute_units * divide_up(config.integer("fill", 1, 1 << 20), row_group(config));
}

int row_group(const Settings& config) {
  const Size group = config.size("group");
  if (group.height != 1)
    unsupported("this variant's group is one row, such as 256, not {}", to_string(group));
  return group.width;
}

std::vector<Tunable> operator+(std::vector<Tunable> a, const std::vector<Tunable>& b) {
  a.append_range(b);
  return a;
}

Resource make_resource(const std::string& name, Role role, const Shape& shape, Path path) {
  return {name, role, aligned_layout(path == Path::buffer ? Storage::buffer : Storage::image, shape)};
}

Plan image_to_image_plan(const Target& target, Path path) {
  const Shape& shape = target.problem.shape;
  return {
      {make_resource("input", Role::input, shape, path), make_resource("output", Role::output, shape, path)}};
}

Resource constant_words(const std::string& name, std::span<const std::uint32_t> words) {
  const auto bytes = std::as_bytes(words);
  return {name,
          Role::scratch,
          {Storage::buffer, {{static_cast<int>(words.size()), 1}, formats::r32ui}},
          {bytes.begin(), bytes.end()}};
}

Source builtin_source(const std::string& path) { return embedded_source(embedded_kernels(), path); }

PassBuilder::PassBuilder(Backend backend, std::string_view stem, PixelFormat format) : backend_(backend) {
  kernel_.source = builtin_source(backend == Backend::opencl ? fmt::format("kernels_cl/{}.cl", stem)
                                                             : fmt::format("kernels_glsl/{}.glsl", stem));
  define("IS_FLOAT", format.is_float());
  define("PATH_BUFFER", static_cast<int>(Path::buffer));
  define("PATH_IMAGE", static_cast<int>(Path::image));
  define("PATH_TEXTURE", static_cast<int>(Path::texture));
}

PassBuilder& PassBuilder::define(const std::string& name, std::string value) {
  kernel_.defines[name] = std::move(value);
  return *this;
}

PassBuilder& PassBuilder::define(const Defines& defines) {
  for (const auto& [name, value] : defines) define(name, value);
  return *this;
}

PassBuilder& PassBuilder::uniform(const std::string& name, double value) {
  kernel_.uniforms[name] = {value};
  return *this;
}

PassBuilder& PassBuilder::uniform(const std::string& name, Size size) {
  kernel_.uniforms[name] = {static_cast<double>(size.width), static_cast<double>(size.height)};
  return *this;
}

PassBuilder& PassBuilder::bind(Binding binding) {
  kernel_.bindings.push_back(std::move(binding));
  return *this;
}

PassBuilder& PassBuilder::loops(std::int64_t iterations) {
  kernel_.loop_iterations = iterations;
  return *this;
}

PassBuilder& PassBuilder::must_not_spill() {
  kernel_.must_not_spill = true;
  return *this;
}

void PassBuilder::describe(const std::string& side, const Resource& resource, Path path) {
  const auto [size, format] = resource.layout.shape;
  define(side + "_PATH", static_cast<int>(path));
  define(side + "_CHANNELS", format.channels);
  define(side + "_BITS", 8 * format.sample_bytes());
  define(side + "_IS_UNORM", format.is_unorm());
  define(side + "_FORMAT", to_string(bare_bits(format)));
  uniform(lower_case(side) + "_size", size);
}

PassBuilder& PassBuilder::reads(const Resource& source, Path path) {
  describe("SOURCE", source, path);
  if (backend_ == Backend::opencl) {
    return bind({"source", source.name, path == Path::buffer ? Access::storage : Access::sampled});
  }
  if (path == Path::buffer) return bind({"SourceWords", source.name}).bind({"SourceQuads", source.name});
  if (path == Path::texture) return bind({"source", source.name, Access::sampled});
  return bind({.name = "source",
               .resource = source.name,
               .access = Access::image,
               .view = bare_bits(source.layout.shape.format)});
}

PassBuilder& PassBuilder::writes(const Resource& target, Path path) {
  if (path == Path::texture) path = Path::image;
  describe("TARGET", target, path);
  const Access access = path == Path::buffer  ? Access::storage
                        : path == Path::image ? Access::image
                                              : Access::target;
  Binding binding{"target", target.name, access, Use::write};
  if (backend_ == Backend::opencl || path == Path::attachment) return bind(binding);
  if (path == Path::buffer) {
    return bind({"TargetWords", target.name, access, Use::write})
        .bind({"TargetQuads", target.name, access, Use::write});
  }
  binding.view = bare_bits(target.layout.shape.format);
  return bind(binding);
}

Pass PassBuilder::dispatch(const std::string& name, Size group, Size grid, std::size_t shared_bytes) {
  define("GROUP_X", group.width).define("GROUP_Y", group.height);
  return {name, Dispatch{kernel_, {}, group, grid, shared_bytes}};
}

Pass PassBuilder::over(const std::string& name, Size invocations, const Settings& config) {
  if (backend_ == Backend::gl_fragment) {
    return {name, Draw{kernel_, builtin_source("kernels_glsl/fullscreen.vert"), invocations}};
  }
  const Size group = config.size("group");
  return dispatch(name, group, divide_up(invocations, group));
}

int rows_per_strip(int height, int strips_across, int groups_wanted, int step) {
  return round_up(divide_up(height, std::max(1, groups_wanted / strips_across)), step);
}

bool suits_strips(const Target& target) {
  // Not llvmpipe, which is known by its limit on loops: it takes vectors apart, and gives each lane an
  // invocation, so that such kernels are 2 to 30 times as slow as the others.
  return target.limits.is_cpu && target.limits.loop_iterations == 0;
}

decltype(Workload::reference) one_output(std::function<Expected(const Problem&, ConstImageView)> reference) {
  return [reference = std::move(reference)](const Problem& problem, std::span<const ConstImageView> inputs) {
    std::vector<Expected> outputs;
    outputs.push_back(reference(problem, inputs[0]));
    return outputs;
  };
}

void require_input_format(std::string_view workload, PixelFormat format) {
  if (std::ranges::contains(formats::inputs, format)) return;
  bad_input("{} takes {}, not {}", workload, join(strings_of(formats::inputs), ", "), to_string(format));
}

}  // namespace crosspass
