#include <fmt/core.h>

#include "core/text.hpp"
#include "workloads/blur/variants.hpp"

namespace crosspass {

PassBuilder blur_pass(const Target& target, std::string_view stem, const Gaussian& gaussian) {
  const PixelFormat format = target.problem.shape.format;
  PassBuilder pass(target.backend, stem, format);
  pass.define("BLUR_BITS", 8 * format.sample_bytes())
      .define("BORDER_REPLICATE", gaussian.border == Border::replicate);
  return pass;
}

Defines compiled_weights(const Gaussian& gaussian, PixelFormat format) {
  std::vector<std::string> literals;
  literals.reserve(gaussian.weights.size());
  for (const double weight : gaussian.weights) {
    literals.push_back(format.is_float() ? fmt::format("{:.9e}f", weight) : fmt::format("{:.0f}u", weight));
  }
  return {{"RADIUS", std::to_string(gaussian.radius())}, {"WEIGHTS", join(literals, ", ")}};
}

Workload blur_workload() {
  Workload blur{
      .name = "blur",
      .summary = "Gaussian blur; 8 and 16 bits equal OpenCV's GaussianBlur bit for bit",
      .parameters = {{"sigma", "standard deviation in pixels (default 5; given only taps, 0.15 taps + 0.35)"},
                     {"taps",
                      "odd width, up to 1023 (default 17; given only sigma, 6 sigma + 1, or 8 above 8 bits)"},
                     {"border", "reflect101 (default) or replicate"}},
      .variants = {blur_matrix_variant(), blur_strips_variant(), blur_fused_variant(), blur_runs_variant(),
                   blur_two_pass_variant()},
      .complete = complete_blur_parameters,
      .reference = one_output(blur_reference),
  };
  for (Variant& variant : blur_approximate_variants()) blur.variants.push_back(std::move(variant));
  return blur;
}

}  // namespace crosspass
