#include "workloads/block_sum/blocks.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"
#include "core/samples.hpp"
#include "workloads/float_bounds.hpp"

namespace crosspass {
namespace {

template <class Sample>
void sum_block_rows(ConstImageView input, int block, ImageView output, int first, int last) {
  using Sum = std::conditional_t<is_float_sample<Sample>, double, std::uint64_t>;
  using Stored = std::conditional_t<is_float_sample<Sample>, float, std::uint64_t>;
  const auto [width, height] = input.shape.size;
  const int channels = input.shape.format.channels;

  for (int block_row = first; block_row < last; ++block_row) {
    std::vector<Sum> columns(samples_per_row(input.shape));
    for (int y = block_row * block; y < std::min(height, (block_row + 1) * block); ++y) {
      const auto* row = samples_in_row<Sample>(input, y);
      for (std::size_t i = 0; i < columns.size(); ++i) columns[i] += static_cast<Sum>(row[i]);
    }
    std::vector<Sum> sums(divide_up(width, block) * channels);
    for (int x = 0; x < width; ++x) {
      for (int c = 0; c < channels; ++c) sums[x / block * channels + c] += columns[x * channels + c];
    }
    std::ranges::transform(sums, samples_in_row<Stored>(output, block_row),
                           [](Sum sum) { return static_cast<Stored>(sum); });
  }
}

}  // namespace

int block_of(const Problem& problem) { return problem.parameters.integer("block", 1, max_image_side); }

Shape sums_shape(Size cells, PixelFormat format) {
  if (format.is_float()) return {cells, {SampleType::float32, format.channels}};
  return {{cells.width * format.channels, cells.height}, formats::rg32ui};
}

Expected block_sum_reference(const Problem& problem, ConstImageView input) {
  const int block = block_of(problem);
  const auto [size, format] = input.shape;
  const Size blocks = divide_up(size, {block, block});
  Expected expected{Image(sums_shape(blocks, format))};
  with_sample_type(format, [&]<class Sample>(Sample) {
    for_row_bands(blocks.height, input.shape.bytes(), [&](int first, int last) {
      sum_block_rows<Sample>(input, block, expected.image.view(), first, last);
    });
  });
  if (format.is_float()) {
    const Size largest{std::min(block, size.width), std::min(block, size.height)};
    expected.tolerance = float_tolerance(input, max_float_additions(std::max(largest.width, largest.height)),
                                         static_cast<double>(largest.area()), SampleType::float32);
  }
  return expected;
}

}  // namespace crosspass
