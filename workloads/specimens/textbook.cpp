// The usual first uses of shared memory.
#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/samples.hpp"
#include "workloads/blur/variants.hpp"
#include "workloads/histogram/variants.hpp"
#include "workloads/specimens/specimens.hpp"

namespace crosspass {
namespace {

const std::vector<Backend> compute_backends{Backend::opencl, Backend::gl_compute};
constexpr Size wide_group{32, 8};

void require_r32f(const Target& target) {
  if (target.problem.shape.format != formats::r32f) unsupported("it takes r32f only");
}

Shape transposed(const Shape& shape) { return {{shape.size.height, shape.size.width}, shape.format}; }

Variant transpose_variant(const std::string& name, bool through_tile) {
  const auto plan = [through_tile](const Target& target, const Settings&) {
    require_r32f(target);
    const Shape& shape = target.problem.shape;
    Plan it{{make_resource("input", Role::input, shape, Path::buffer),
             make_resource("output", Role::output, transposed(shape), Path::buffer)}};
    it.passes.push_back(PassBuilder(target.backend, "studies/transpose", shape.format)
                            .reads(it.resources[0], Path::buffer)
                            .writes(it.resources[1], Path::buffer)
                            .define("THROUGH_TILE", through_tile)
                            .dispatch("transpose", wide_group, divide_up(shape.size, {32, 32})));
    return it;
  };
  return {.name = name, .backends = compute_backends, .plan = plan};
}

Expected transpose_reference(const Problem& /*problem*/, ConstImageView input) {
  Expected expected{Image(transposed(input.shape))};
  for (int y = 0; y < input.shape.size.height; ++y) {
    for (int x = 0; x < input.shape.size.width; ++x)
      samples_in_row<float>(expected.image.view(), x)[y] = samples_in_row<float>(input, y)[x];
  }
  return expected;
}

Plan plan_tiled_blur(const Target& target, const Settings& config) {
  require_r32f(target);
  const Shape& shape = target.problem.shape;
  const Gaussian gaussian = gaussian_for(target.problem);
  const int halo = 2 * gaussian.radius();
  const bool conflicted = config.integer("conflicted", 0, 1) == 1;
  if (conflicted && wide_group.height + halo > 64) unsupported("its columns would overlap");

  Plan plan = image_to_image_plan(target, Path::buffer);
  plan.resources.push_back(make_resource("rows", Role::scratch, shape, Path::buffer));
  for (const bool second : {false, true}) {
    const Size tile{wide_group.width + (second ? 0 : halo), wide_group.height + (second ? halo : 0)};
    const int words =
        std::max(tile.width * (conflicted ? 64 : tile.height), 256 * config.integer("tile_kib", 0, 1024));
    plan.passes.push_back(blur_pass(target, "studies/blur_tiled", gaussian)
                              .reads(plan.resources[second ? 2 : 0], Path::buffer)
                              .writes(plan.resources[second ? 1 : 2], Path::buffer)
                              .define(compiled_weights(gaussian, shape.format))
                              .define("SECOND_PASS", second)
                              .define("TILE_WORDS", words)
                              .define("CONFLICTED", conflicted)
                              .define("COMPUTED", config.integer("computed", 0, 1))
                              .uniform("sigma", target.problem.parameters.number("sigma"))
                              .uniform("start", 0)
                              .dispatch(second ? "columns" : "rows", wide_group,
                                        divide_up(shape.size, wide_group), sizeof(float) * words));
  }
  return plan;
}

Variant tiles_variant(const std::string& name, bool one_group) {
  const auto plan = [one_group](const Target& target, const Settings&) {
    const Size size = target.problem.shape.size;
    const Size group = one_group ? Size{256, 1} : Size{16, 16};
    const Size tile = one_group ? size : group;
    Plan it = histogram_plan(target, Path::buffer);
    it.passes.push_back(clear_counts(target));
    it.passes.push_back(histogram_pass(target, "studies/histogram_tiles", it, Path::buffer)
                            .bind({"Counts", "counts", Access::storage, Use::read_write})
                            .uniform("tile", tile)
                            .loops(2 * divide_up(tile, group).area() + tile.height)
                            .dispatch("count", group, divide_up(size, tile),
                                      sizeof(std::uint32_t) * binning_for(target.problem).counts()));
    return it;
  };
  return {.name = name, .backends = compute_backends, .plan = plan};
}

}  // namespace

Workload transpose_workload() {
  return {.name = "transpose",
          .variants = {transpose_variant("direct", false), transpose_variant("through-tile", true)},
          .usual_format = formats::r32f,
          .outputs = [](const Problem& problem) { return std::vector{transposed(problem.shape)}; },
          .reference = one_output(transpose_reference)};
}

Workload blur_with_specimens() {
  Workload blur = blur_workload();
  const auto tunables = [](const Target&) {
    return std::vector<Tunable>{{"tile_kib", "shared memory to declare, at least", {"0"}},
                                {"conflicted", "1 puts each row of the tile in one bank", {"0"}},
                                {"computed", "1 makes each invocation work out the weights", {"0"}}};
  };
  blur.variants.push_back(
      {.name = "tiled", .backends = compute_backends, .tunables = tunables, .plan = plan_tiled_blur});
  return blur;
}

Workload histogram_with_specimens() {
  Workload histogram = histogram_workload();
  histogram.variants.push_back(tiles_variant("one-group", true));
  histogram.variants.push_back(tiles_variant("table-per-16x16", false));
  return histogram;
}

}  // namespace crosspass
