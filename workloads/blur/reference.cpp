#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/samples.hpp"
#include "workloads/blur/gaussian.hpp"
#include "workloads/float_bounds.hpp"

namespace crosspass {
namespace {

/// Columns first, then rows. `Column` and `Total` hold the two passes' sums without loss.
template <class Sample, class Column, class Total>
void blur_rows(const Gaussian& gaussian, ConstImageView input, ImageView output, int first, int last) {
  const auto [width, height] = input.shape.size;
  const int channels = input.shape.format.channels;
  const int samples = samples_per_row(input.shape);
  const int radius = gaussian.radius();
  std::vector<Column> padded(samples + 2 * radius * channels);
  std::vector<Total> totals(samples);
  Column* const columns = padded.data() + radius * channels;

  for (int y = first; y < last; ++y) {
    std::fill_n(columns, samples, 0);
    for (int d = -radius; d <= radius; ++d) {
      const auto* row = samples_in_row<Sample>(input, border_position(y + d, height, gaussian.border));
      const auto weight = static_cast<Column>(gaussian.weights[std::abs(d)]);
      for (int i = 0; i < samples; ++i) columns[i] += weight * static_cast<Column>(row[i]);
    }
    for (int d = 1; d <= radius; ++d) {
      for (const int x : {-d, width - 1 + d}) {
        std::copy_n(columns + border_position(x, width, gaussian.border) * channels, channels,
                    columns + x * channels);
      }
    }

    std::ranges::fill(totals, 0);
    for (int d = -radius; d <= radius; ++d) {
      const auto weight = static_cast<Column>(gaussian.weights[std::abs(d)]);
      const Column* shifted = columns + d * channels;
      for (int i = 0; i < samples; ++i) totals[i] += static_cast<Total>(weight) * shifted[i];
    }
    std::ranges::transform(totals, samples_in_row<Sample>(output, y), [](Total total) {
      if constexpr (is_float_sample<Sample>) {
        return static_cast<Sample>(total);
      } else {
        constexpr int fraction_bits = 16 * sizeof(Sample);
        return static_cast<Sample>((total + (Total{1} << (fraction_bits - 1))) >> fraction_bits);
      }
    });
  }
}

}  // namespace

Expected blur_reference(const Problem& problem, ConstImageView input) {
  const Gaussian gaussian = gaussian_for(problem);
  const PixelFormat format = input.shape.format;
  const auto blur = format.type == SampleType::unorm8 ? blur_rows<std::uint8_t, std::uint16_t, std::uint32_t>
                    : format.type == SampleType::unorm16
                        ? blur_rows<std::uint16_t, std::uint32_t, std::uint64_t>
                    : format.type == SampleType::float16 ? blur_rows<Half, double, double>
                                                         : blur_rows<float, double, double>;
  Expected expected{Image(input.shape)};
  for_row_bands(input.shape.size.height, input.shape.bytes() * gaussian.weights.size(),
                [&](int first, int last) { blur(gaussian, input, expected.image.view(), first, last); });

  // Each pass rounds a weight, a product and at most every partial sum.
  if (format.is_float())
    expected.tolerance = float_tolerance(input, 2 * (2 * gaussian.radius() + 3), 1, format.type);
  return expected;
}

}  // namespace crosspass
