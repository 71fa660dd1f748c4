// The exact blurs that keep the first pass's sums in an image: "two-pass" and "runs".
#include <bit>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "workloads/blur/variants.hpp"

namespace crosspass {
namespace {

constexpr int longest_run = 32;
constexpr int loads_in_flight = 4;
constexpr int weight_count = max_blur_taps / 2 + 2 * longest_run;

/// As blur_pass.* has them. Only 16-bit images need them as integers.
Resource weights_resource(const Gaussian& gaussian, PixelFormat format) {
  std::vector<std::uint32_t> words(4 * weight_count);
  for (int d = 0; d <= gaussian.radius(); ++d) {
    const double weight = gaussian.weights[d];
    words[4 * d] = format.type == SampleType::unorm16
                       ? static_cast<std::uint32_t>(weight)
                       : std::bit_cast<std::uint32_t>(static_cast<float>(weight));
  }
  return constant_words("weights", words);
}

/// Holds the first pass's sums without loss.
PixelFormat sums_format(PixelFormat format) {
  if (format.is_float()) return {SampleType::float32, format.channels};
  return {format.sample_bytes() == 1 ? SampleType::uint16 : SampleType::uint32, format.channels};
}

/// With a `run`, each pass goes down the columns and transposes.
Plan plan_two_passes(const Target& target, const Settings& config, std::optional<int> run) {
  const auto [size, format] = target.problem.shape;
  const Gaussian gaussian = gaussian_for(target.problem);
  const Path path = path_of(target, config);
  if (target.backend == Backend::gl_compute && path == Path::buffer && format.pixel_bytes() < 4) {
    unsupported("GLSL cannot store a pixel of {} to a buffer by itself", to_string(format));
  }

  Plan plan = image_to_image_plan(target, path);
  const Size sums_size = run ? Size{size.height, size.width} : size;
  plan.resources.push_back(make_resource("sums", Role::scratch, {sums_size, sums_format(format)}, path));
  plan.resources.push_back(weights_resource(gaussian, format));

  for (const bool second : {false, true}) {
    const Resource& source = plan.resources[second ? 2 : 0];
    PassBuilder pass = blur_pass(target, run ? "blur_runs" : "blur_two_pass", gaussian);
    pass.reads(source, path)
        .writes(plan.resources[second ? 1 : 2],
                target.backend == Backend::gl_fragment && !run ? Path::attachment : path)
        .bind({"Weights", "weights", Access::uniform})
        .define("WEIGHT_COUNT", weight_count)
        .define("SECOND_PASS", second)
        .uniform("radius", gaussian.radius());
    if (run) {
      pass.define("RUN", *run).define("BATCH", loads_in_flight);
      pass.loops(std::int64_t{2 * gaussian.radius() + 2 * *run} * (*run + 2));
    }
    plan.passes.push_back(pass.over(second == run.has_value() ? "rows" : "columns",
                                    divide_up(source.layout.shape.size, {1, run.value_or(1)}), config));
  }
  return plan;
}

std::vector<Tunable> runs_tunables(const Target& target) {
  const PixelFormat format = target.problem.shape.format;
  Tunable run{"run", "outputs for each invocation", {"8", "16"}};
  // Longer runs save loads, which pays on a CPU and in a wide blur, unless their sums no longer fit in
  // registers. NVIDIA's GL is slower with them for one channel, and in a fragment pass.
  const bool fits = format.type != SampleType::float16 && format.pixel_bytes() <= 8;
  const bool gains =
      target.backend == Backend::opencl || (target.backend == Backend::gl_compute && format.channels > 1);
  if (fits && (target.limits.is_cpu || (gains && gaussian_for(target.problem).radius() > 32)))
    std::swap(run.values[0], run.values[1]);
  return pixel_group_tunables(target) + access_tunables(target, true) + std::vector{run};
}

}  // namespace

Variant blur_two_pass_variant() {
  return {
      .name = "two-pass",
      .summary = "rows, then columns, one pixel to an invocation",
      .backends = {Backend::opencl, Backend::gl_compute, Backend::gl_fragment},
      .tunables =
          [](const Target& target) { return pixel_group_tunables(target) + access_tunables(target, true); },
      .plan = [](const Target& target,
                 const Settings& config) { return plan_two_passes(target, config, {}); },
  };
}

Variant blur_runs_variant() {
  return {
      .name = "runs",
      .summary = "two transposing passes in which each load serves a run of outputs",
      .backends = {Backend::opencl, Backend::gl_compute, Backend::gl_fragment},
      .tunables = runs_tunables,
      .plan =
          [](const Target& target, const Settings& config) {
            return plan_two_passes(target, config, config.integer("run", 1, longest_run));
          },
  };
}

}  // namespace crosspass
