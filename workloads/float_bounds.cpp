#include "workloads/float_bounds.hpp"

#include <cmath>
#include <limits>

#include "core/samples.hpp"

namespace crosspass {
namespace {

double most_negative(ConstImageView input) {
  return with_sample_type(input.shape.format, [&]<class Sample>(Sample) {
    float least = 0;
    for (int y = 0; y < input.shape.size.height; ++y) {
      for (const Sample sample : std::span(samples_in_row<Sample>(input, y), samples_per_row(input.shape))) {
        if (const auto value = static_cast<float>(sample); value < least && std::isfinite(value))
          least = value;
      }
    }
    return least;
  });
}

}  // namespace

Tolerance float_tolerance(ConstImageView input, int roundings, double total_weight, SampleType stored) {
  // A whole unit in the last place for each step, since GL may round either way. The bound is relative to
  // the sum of magnitudes, which exceeds the result by twice the negative terms.
  const double relative = (roundings + 1) * static_cast<double>(std::numeric_limits<float>::epsilon());
  const double flushed = roundings * total_weight * std::numeric_limits<float>::min();
  Tolerance tolerance{relative * 2 * total_weight * -most_negative(input) + flushed, relative};
  if (stored == SampleType::float16) {
    tolerance.relative += 0x1p-10;
    tolerance.absolute += 0x1p-14;  // Subnormal halves may be flushed.
  }
  return tolerance;
}

}  // namespace crosspass
