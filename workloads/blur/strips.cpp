#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/samples.hpp"
#include "workloads/blur/variants.hpp"

namespace crosspass {
namespace {

constexpr int vector_samples = 16;
/// Longer loops take seconds to compile if they are unrolled at all.
constexpr int most_unrolled = 16;

Plan plan_blur_strips(const Target& target, const Settings& config) {
  const Shape& shape = target.problem.shape;
  const Gaussian gaussian = gaussian_for(target.problem);
  if (!target.limits.is_cpu) unsupported("'strips' is for CPUs");
  Plan plan = image_to_image_plan(target, Path::buffer);
  const int padded_samples = static_cast<int>(plan.resources[0].layout.stride) / shape.format.sample_bytes();
  if (padded_samples < vector_samples) unsupported("'strips' needs rows of {} samples", vector_samples);

  const int span = round_up(config.integer("span", vector_samples, 1 << 16), vector_samples);
  const int across = divide_up(padded_samples - vector_samples + 1, span);
  const int row_iterations =
      (std::min(span, padded_samples) / 2 + gaussian.radius() + 64) * (gaussian.radius() + 2);
  int strip_rows = rows_per_strip(shape.size.height, across, 16 * target.limits.compute_units, 1);
  if (target.limits.loop_iterations != 0)
    strip_rows = std::clamp(target.limits.loop_iterations / row_iterations, 1, strip_rows);

  plan.passes.push_back(blur_pass(target, "blur_strips", gaussian)
                            .reads(plan.resources[0], Path::buffer)
                            .writes(plan.resources[1], Path::buffer)
                            .define(compiled_weights(gaussian, shape.format))
                            .define("SPAN", span)
                            .define("UNROLL", gaussian.radius() <= most_unrolled ? most_unrolled : 1)
                            .uniform("strip_rows", strip_rows)
                            .loops(std::int64_t{row_iterations} * strip_rows)
                            .dispatch("blur", {1, 1}, {across, divide_up(shape.size.height, strip_rows)}));
  return plan;
}

}  // namespace

Variant blur_strips_variant() {
  return {
      .name = "strips",
      .summary = "for CPUs: a strip of rows to each thread, in wide vectors",
      .backends = {Backend::opencl},
      .tunables =
          [](const Target&) {
            return std::vector<Tunable>{
                {"span", "samples of a row taken at a time", {"4096", "2048", "1024", "8192"}}};
          },
      .plan = plan_blur_strips,
      .suits = suits_strips,
  };
}

}  // namespace crosspass
