// The histograms that send each sample straight to device memory: by atomics, or by blending.
#include <algorithm>

#include "core/arithmetic.hpp"
#include "workloads/histogram/variants.hpp"

namespace crosspass {
namespace {

Plan plan_atomics(const Target& target, const Settings& config) {
  const Path path = path_of(target, config);
  const Access access = target.backend == Backend::gl_fragment ? Access::image : Access::storage;
  Plan plan = histogram_plan(target, path);
  plan.passes.push_back(clear_counts(target));
  plan.passes.push_back(histogram_pass(target, "histogram_atomics", plan, path)
                            .bind({"Counts", "counts", access, Use::read_write})
                            .over("count", target.problem.shape.size, config));
  return plan;
}

Plan plan_scatter(const Target& target, const Settings& config) {
  constexpr std::int64_t float_counts_to = 1 << 24;
  const auto [size, format] = target.problem.shape;
  const Size result = binning_for(target.problem).result_shape().size;
  const int layers =
      std::max(config.integer("layers", 1, 1024), static_cast<int>(divide_up(size.area(), float_counts_to)));
  const Size layered{result.width, result.height * layers};

  Plan plan = histogram_plan(target, Path::texture);
  plan.resources.push_back(make_resource("layers", Role::scratch, {layered, formats::r32f}, Path::texture));
  plan.passes.push_back({"clear", Clear{"layers"}});

  Pass scatter = histogram_pass(target, "histogram_scatter", plan, Path::texture)
                     .bind({"target", "layers", Access::target, Use::read_write})
                     .uniform("layers", layers)
                     .over("scatter", layered, config);
  Draw& points = std::get<Draw>(scatter.work);
  points.vertex_source = builtin_source("kernels_glsl/histogram_scatter.vert");
  points.primitive = Primitive::points;
  points.vertices = static_cast<int>(size.area());
  points.instances = format.channels;
  points.additive = true;
  plan.passes.push_back(std::move(scatter));

  plan.passes.push_back(PassBuilder(target.backend, "histogram_gather", format)
                            .bind({"source", "layers", Access::sampled})
                            .bind({"target", "counts", Access::target, Use::write})
                            .define("RESULT_HEIGHT", result.height)
                            .uniform("layers", layers)
                            .over("gather", result, config));
  return plan;
}

}  // namespace

Variant histogram_global_atomics_variant() {
  return {
      .name = "global-atomics",
      .summary = "an atomic add to the result for each sample",
      .backends = {Backend::opencl, Backend::gl_compute},
      .tunables =
          [](const Target& target) { return pixel_group_tunables(target) + access_tunables(target, false); },
      .plan = plan_atomics,
  };
}

Variant histogram_image_atomics_variant() {
  return {
      .name = "image-atomics",
      .summary = "a fragment pass with no target, and an image atomic for each sample",
      .backends = {Backend::gl_fragment},
      .plan = plan_atomics,
  };
}

Variant histogram_scatter_variant() {
  return {
      .name = "scatter",
      .summary = "a point for each sample, added up by blending",
      .backends = {Backend::gl_fragment},
      .tunables =
          [](const Target&) {
            return std::vector<Tunable>{
                {"layers", "copies of the result, at least", {"32", "8", "1", "128"}}};
          },
      .plan = plan_scatter,
  };
}

}  // namespace crosspass
