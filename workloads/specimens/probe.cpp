#include <algorithm>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/samples.hpp"
#include "core/text.hpp"
#include "workloads/kernel_kit.hpp"
#include "workloads/specimens/specimens.hpp"

namespace crosspass {
namespace {

struct Dials {
  explicit Dials(const Settings& parameters)
      : reach(parameters.integer("reach", 0, 4)),
        work(parameters.integer("work", 0, 4096)),
        stripe(parameters.integer("stripe", 0, max_image_side)) {}

  int reach;
  int work;
  int stripe;
};

template <class Sample>
void dilate_row(ConstImageView input, int reach, int y, Sample* output) {
  const auto [width, height] = input.shape.size;
  const int channels = input.shape.format.channels;
  std::copy_n(samples_in_row<Sample>(input, y), width * channels, output);
  for (int row = std::max(y - reach, 0); row <= std::min(y + reach, height - 1); ++row) {
    for (int dx = -reach; dx <= reach; ++dx) {
      const auto* samples = samples_in_row<Sample>(input, row);
      for (int i = std::max(-dx, 0) * channels; i < (width - std::max(dx, 0)) * channels; ++i)
        output[i] = std::max(output[i], samples[i + dx * channels]);
    }
  }
}

void stir_row(std::span<std::uint32_t> words, const Dials& dials) {
  for (int i = 0; i < dials.work; ++i) {
    for (int x = 0; x < std::ssize(words); ++x) {
      const std::uint32_t word = words[x];
      words[x] =
          (x & dials.stripe) == 0 ? (word ^ word >> 15) * 0x2C1B3C6DU : word * 0x297A2D39U ^ word >> 13;
    }
  }
}

Expected probe_reference(const Problem& problem, ConstImageView input) {
  const Dials dials(problem.parameters);
  Expected expected{Image(input.shape)};
  const ImageView output = expected.image.view();
  for_row_bands(input.shape.size.height, input.shape.bytes() * (1 + dials.work), [&](int first, int last) {
    for (int y = first; y < last; ++y) {
      with_sample_type(input.shape.format, [&]<class Sample>(Sample) {
        dilate_row(input, dials.reach, y, samples_in_row<Sample>(output, y));
      });
      if (dials.work > 0)
        stir_row({samples_in_row<std::uint32_t>(output, y), static_cast<std::size_t>(input.shape.size.width)},
                 dials);
    }
  });
  return expected;
}

std::vector<Tunable> probe_tunables(const Target& target) {
  const bool fragment = target.backend == Backend::gl_fragment;
  const std::string image = target.backend == Backend::opencl ? "image" : "texture";
  return {{"group", "invocations in a group", {"32x4"}},
          {"remap", "1 makes a group of 64x1 take 8x8 pixels", {"0"}},
          {"read", "buffer, image or texture", {fragment ? image : "buffer"}},
          {"write", "buffer, image or framebuffer", {fragment ? "framebuffer" : "buffer"}},
          {"qualifiers", "none, direction, restrict or volatile", {"restrict"}},
          {"geometry", "triangle or quad", {"triangle"}}};
}

Defines qualifiers(const Target& target, const std::string& level) {
  const bool cl = target.backend == Backend::opencl;
  const std::string names[] = {"none", "direction", "restrict", "volatile"};
  const std::size_t index = choose_name(level, names, "qualifiers");
  const auto qualifier = [&](const std::string& direction) {
    return index == 0 ? "" : index == 3 ? "volatile" : direction;
  };
  return {{"READ_QUALIFIER", qualifier(cl ? "const" : "readonly")},
          {"WRITE_QUALIFIER", qualifier(cl ? "" : "writeonly")},
          {"RESTRICT", index == 2 ? "restrict" : ""}};
}

Plan plan_probe(const Target& target, const Settings& config, bool stores) {
  const Shape& shape = target.problem.shape;
  const Dials dials(target.problem.parameters);
  if (dials.work > 0 && shape.format != formats::rgba8) bad_input("the probe stirs rgba8 only");
  const std::string paths[] = {"buffer", "image", "texture", "framebuffer"};
  const auto read = static_cast<Path>(choose_name(config.text("read"), paths, "way of reading"));
  const auto write = static_cast<Path>(choose_name(config.text("write"), paths, "way of writing"));
  const bool fragment = target.backend == Backend::gl_fragment;
  if (target.backend != Backend::opencl && write == Path::buffer && shape.format.pixel_bytes() < 4)
    unsupported("GLSL cannot store less than a word");
  const bool remap = config.integer("remap", 0, 1) == 1;

  Plan plan{{make_resource("input", Role::input, shape, read),
             make_resource("output", Role::output, shape, write)}};
  PassBuilder builder(target.backend, "studies/probe", shape.format);
  builder.reads(plan.resources[0], read)
      .writes(plan.resources[1], write)
      .define(qualifiers(target, config.text("qualifiers")))
      .define("REACH", dials.reach)
      .define("WORK", dials.work)
      .define("REMAP", remap && !fragment)
      .define("STORE", stores)
      .uniform("stripe", dials.stripe);
  Pass& pass = plan.passes.emplace_back(
      remap && !fragment ? builder.dispatch("probe", {64, 1}, divide_up(shape.size, {8, 8}))
                         : builder.over("probe", shape.size, config));
  if (auto* draw = std::get_if<Draw>(&pass.work); draw != nullptr && config.text("geometry") == "quad") {
    draw->vertex_source = builtin_source("kernels_glsl/studies/quad.vert");
    draw->vertices = 6;
  }
  return plan;
}

Variant probe_variant(const std::string& name, bool stores) {
  return {.name = name,
          .backends = {std::begin(all_backends), std::end(all_backends)},
          .tunables = probe_tunables,
          .plan = [stores](const Target& target, const Settings& config) {
            return plan_probe(target, config, stores);
          }};
}

}  // namespace

Workload probe_workload() {
  return {
      .name = "probe",
      .parameters = {{"reach", "how far it looks for the greatest pixel"},
                     {"work", "how often it stirs"},
                     {"stripe", "a power of two, or 0"}},
      .variants = {probe_variant("pixel", true), probe_variant("store-removed", false)},
      .complete =
          [](PixelFormat, const Settings& given) {
            Settings all{{"reach", "0"}, {"work", "0"}, {"stripe", "0"}};
            for (const auto& [name, value] : given.values()) all.set(name, value);
            return all;
          },
      .reference = one_output(probe_reference),
  };
}

}  // namespace crosspass
