#include "workloads/blur/gaussian.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "workloads/kernel_kit.hpp"

namespace crosspass {
namespace {

const std::string border_names[] = {"reflect101", "replicate"};

/// Weights that add up to 1, by distance. Each step is OpenCV's, so that rounding them gives its integers.
std::vector<double> exact_weights(int taps, double sigma) {
  // In 256ths: what OpenCV takes for a few taps and no sigma.
  const std::vector<double> tables[] = {{256}, {128, 64}, {96, 64, 16}, {72, 56, 28, 8}, {60, 51, 30, 13, 4}};
  const int radius = taps / 2;
  std::vector<double> weights(radius + 1, 1.0);
  double scale = 1.0 / 256;
  if (sigma == 0 && radius < std::ssize(tables)) {
    weights = tables[radius];
  } else {
    if (sigma == 0) sigma = std::fma(taps, 0.15, 0.35);
    const double exponent = -0.125 / (sigma * sigma);
    double side = 0;
    for (int d = radius; d > 0; --d) side += weights[d] = std::exp(4.0 * d * d * exponent);
    scale = 1 / (2 * side + 1);
  }
  for (double& weight : weights) weight *= scale;
  return weights;
}

/// Rounds from the outside in, carrying each error to the next weight. The centre takes what is left.
void quantize(std::vector<double>& weights, double one) {
  double carry = 0;
  double side = 0;
  for (std::size_t d = weights.size() - 1; d > 0; --d) {
    const double wanted = weights[d] * one + carry;  // Scaling by a power of two is exact, fused or not.
    weights[d] = std::nearbyint(wanted);
    carry = wanted - weights[d];
    side += weights[d];
  }
  weights[0] = one - 2 * side;
}

}  // namespace

Settings complete_blur_parameters(PixelFormat format, const Settings& given) {
  require_input_format("blur", format);
  const double sigma = given.has("sigma") ? given.number("sigma") : given.has("taps") ? 0 : 5;
  if (sigma < 0 || (sigma == 0 && !given.has("taps"))) bad_input("sigma must be above 0, not {}", sigma);

  int taps = 17;
  if (given.has("taps")) {
    taps = given.integer("taps", 1, max_blur_taps);
    if (taps % 2 == 0)
      bad_input("taps must be odd, so that there is a centre: try {} or {}", taps - 1, taps + 1);
  } else if (given.has("sigma")) {
    const double wanted = std::nearbyint(sigma * (format.sample_bytes() == 1 ? 6 : 8) + 1);
    if (wanted > max_blur_taps) {
      bad_input("a sigma of {} needs {:.0f} taps, past the limit of {}", sigma, wanted, max_blur_taps);
    }
    taps = static_cast<int>(wanted) | 1;
  }
  const std::size_t border =
      given.has("border") ? choose_name(given.text("border"), border_names, "border") : 0;
  return {
      {"taps", std::to_string(taps)}, {"sigma", fmt::format("{}", sigma)}, {"border", border_names[border]}};
}

Gaussian gaussian_for(const Problem& problem) {
  const Settings& parameters = problem.parameters;
  const PixelFormat format = problem.shape.format;
  Gaussian gaussian{exact_weights(parameters.integer("taps", 1, max_blur_taps), parameters.number("sigma")),
                    static_cast<Border>(choose_name(parameters.text("border"), border_names, "border"))};
  if (!format.is_float()) quantize(gaussian.weights, std::ldexp(1, 8 * format.sample_bytes()));
  while (gaussian.radius() > 0 && gaussian.weights.back() < std::numeric_limits<float>::min()) {
    gaussian.weights.pop_back();
  }
  return gaussian;
}

int border_position(int i, int length, Border border) {
  if (border == Border::replicate) return std::clamp(i, 0, length - 1);
  const int period = std::max(2 * length - 2, 1);
  const int phase = std::abs(i) % period;
  return std::min(phase, period - phase);
}

}  // namespace crosspass
