#include "workloads/histogram/binning.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/samples.hpp"
#include "core/text.hpp"
#include "workloads/kernel_kit.hpp"

namespace crosspass {
namespace {

Binning read_binning(PixelFormat format, const Settings& parameters) {
  Binning binning{format, parameters.has("bins") ? parameters.integer("bins", 1, max_histogram_bins) : 256, 0,
                  format.is_float() ? 1 : full_scale(format) + 1};
  if (!parameters.has("range")) return binning;

  const std::string& range = parameters.text("range");
  const std::vector<std::string> ends = split(range, ':');
  if (ends.size() != 2) bad_input("a range is written LO:HI, as in 0:256, not '{}'", range);
  const double top = binning.high;
  const auto read_end = [&](const std::string& text) -> double {
    if (!format.is_float()) return parse_integer(text, "each end of the range", 0, static_cast<int>(top));
    const double value = parse_number(text, "each end of the range");
    if (value != 0 && (std::abs(value) < 1e-30 || std::abs(value) > 1e30)) {
      bad_input("each end of the range must be 0, or of a size from 1e-30 to 1e30, not {}", text);
    }
    return static_cast<float>(value);
  };
  binning.low = read_end(ends[0]);
  binning.high = read_end(ends[1]);
  if (binning.low >= binning.high) bad_input("the range {} is empty: LO must be below HI", range);
  if (format.is_float() && binning.high - binning.low < 1e-25)
    bad_input("the range {} is too narrow for floats", range);
  return binning;
}

/// A function from a sample to its bin.
template <class Sample>
auto bin_finder(const Binning& binning) {
  if constexpr (is_float_sample<Sample>) {
    return [bins = binning.bins, low = static_cast<float>(binning.low),
            high = static_cast<float>(binning.high), scale = binning.scale()](Sample sample) {
      auto value = static_cast<float>(sample);
      if (std::abs(value) < std::numeric_limits<float>::min()) value = 0;
      return value >= low && value <= high ? std::min(static_cast<int>((value - low) * scale), bins - 1)
                                           : bins;
    };
  } else {
    const auto low = static_cast<std::int64_t>(binning.low);
    const auto high = static_cast<std::int64_t>(binning.high);
    std::vector<int> table(high + 1, binning.bins);
    for (std::int64_t value = low; value < high; ++value) {
      table[value] = static_cast<int>((value - low) * binning.bins / (high - low));
    }
    return [table, high](Sample sample) { return table[std::min<std::int64_t>(sample, high)]; };
  }
}

}  // namespace

Shape Binning::result_shape() const {
  const int width = std::min(counts(), 4096);
  return {{width, divide_up(counts(), width)}, formats::r32ui};
}

bool Binning::covers_whole_range() const {
  return !format.is_float() && low == 0 && high > full_scale(format);
}

float Binning::scale() const { return static_cast<float>(bins / (high - low)); }

Settings complete_histogram_parameters(PixelFormat format, const Settings& given) {
  require_input_format("histogram", format);
  const Binning binning = read_binning(format, given);
  return {{"bins", std::to_string(binning.bins)},
          {"range", fmt::format("{}:{}", static_cast<float>(binning.low), static_cast<float>(binning.high))}};
}

Binning binning_for(const Problem& problem) { return read_binning(problem.shape.format, problem.parameters); }

Expected histogram_reference(const Problem& problem, ConstImageView input) {
  const Binning binning = binning_for(problem);
  Image result(binning.result_shape());
  const std::span<std::uint32_t> totals = result.as<std::uint32_t>();
  std::ranges::fill(totals, 0);
  const int channels = input.shape.format.channels;
  std::mutex adding;

  with_sample_type(input.shape.format, [&]<class Sample>(Sample) {
    const auto bin_of = bin_finder<Sample>(binning);
    for_row_bands(input.shape.size.height, input.shape.bytes(), [&](int first, int last) {
      std::vector<std::uint32_t> counts(totals.size());
      for (int y = first; y < last; ++y) {
        const auto* row = samples_in_row<Sample>(input, y);
        for (int i = 0; i < samples_per_row(input.shape); ++i)
          ++counts[bin_of(row[i]) * channels + (i & (channels - 1))];
      }
      const std::scoped_lock lock(adding);
      std::ranges::transform(counts, totals, totals.begin(), std::plus());
    });
  });
  return {std::move(result)};
}

}  // namespace crosspass
