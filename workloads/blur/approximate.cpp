// The blurs that games ship, which give up exactness for fewer fetches or a narrower intermediate.
#include "core/fail.hpp"
#include "core/text.hpp"
#include "workloads/blur/variants.hpp"

namespace crosspass {
namespace {

struct Shortcut {
  bool paired = false;
  std::optional<SampleType> between;  ///< The image's own type if empty.
};

std::vector<std::string> fetches(const Gaussian& gaussian, bool paired, Backend backend) {
  double total = -gaussian.weights[0];
  for (const double weight : gaussian.weights) total += 2 * weight;

  std::vector<std::string> literals;
  const auto add = [&](double offset, double weight) {
    literals.push_back(fmt::format("{}({:.9e}f, {:.9e}f)", backend == Backend::opencl ? "(float2)" : "vec2",
                                   offset, weight / total));
  };
  add(0, gaussian.weights[0]);
  for (int d = 1; d <= gaussian.radius(); d += paired ? 2 : 1) {
    const double outer = paired && d < gaussian.radius() ? gaussian.weights[d + 1] : 0;
    const double both = gaussian.weights[d] + outer;
    if (both == 0) continue;
    for (const int side : {-1, 1}) add(side * (d + outer / both), both);
  }
  return literals;
}

Plan plan_sampled(const Target& target, const Settings& config, const Shortcut& shortcut) {
  const auto [size, format] = target.problem.shape;
  if (shortcut.between == SampleType::unorm8 && format.is_float())
    unsupported("8 bits cannot hold a float image's range");
  const Gaussian gaussian = gaussian_for(target.problem);
  const std::vector<std::string> taps = fetches(gaussian, shortcut.paired, target.backend);

  Plan plan = image_to_image_plan(target, Path::texture);
  const PixelFormat between{shortcut.between.value_or(format.type), format.channels};
  plan.resources.push_back(make_resource("between", Role::scratch, {size, between}, Path::texture));
  for (const bool second : {false, true}) {
    const Resource& written = plan.resources[second ? 1 : 2];
    const Access access = target.backend == Backend::gl_fragment ? Access::target : Access::image;
    plan.passes.push_back(blur_pass(target, "blur_sampled", gaussian)
                              .bind({"source", second ? "between" : "input", Access::sampled, Use::read,
                                     shortcut.paired ? Filter::linear : Filter::nearest})
                              .bind({"target", written.name, access, Use::write})
                              .define("TARGET_FORMAT", to_string(written.layout.shape.format))
                              .define("LINEAR", shortcut.paired)
                              .define("SECOND_PASS", second)
                              .define("FETCHES", std::ssize(taps))
                              .define("TAPS", join(taps, ", "))
                              .uniform("size", size)
                              .over(second ? "columns" : "rows", size, config));
  }
  return plan;
}

Variant sampled_variant(const std::string& name, const std::string& summary, Shortcut shortcut) {
  return {
      .name = name,
      .summary = summary,
      .backends = {Backend::opencl, Backend::gl_compute, Backend::gl_fragment},
      .tunables = pixel_group_tunables,
      .plan = [shortcut](const Target& target,
                         const Settings& config) { return plan_sampled(target, config, shortcut); },
      .approximate = true,
  };
}

}  // namespace

std::vector<Variant> blur_approximate_variants() {
  return {
      sampled_variant("bilinear",
                      "taps paired through bilinear filtering, with the image's format between the passes",
                      {true}),
      sampled_variant("8-bit-between", "two passes with 8 bits between them", {false, SampleType::unorm8}),
      sampled_variant("half-between", "two passes with half floats between them",
                      {false, SampleType::float16})};
}

}  // namespace crosspass
