#include "harness/verify/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>

#include "core/parallel.hpp"
#include "core/samples.hpp"

namespace crosspass {
namespace {

template <class Sample>
bool is_poisoned(const Sample& sample, std::byte poison_value) {
  return std::ranges::all_of(std::as_bytes(std::span(&sample, 1)),
                             [&](std::byte byte) { return byte == poison_value; });
}

template <class Sample>
Comparison compare_rows(ConstImageView actual, ConstImageView expected, Tolerance tolerance,
                        std::byte poison_value, int first, int last) {
  Comparison result;
  for (int y = first; y < last; ++y) {
    if (std::memcmp(actual.row(y), expected.row(y), actual.shape.row_bytes()) == 0) continue;
    const auto* got = samples_in_row<Sample>(actual, y);
    const auto* wanted = samples_in_row<Sample>(expected, y);
    for (int i = 0; i < samples_per_row(actual.shape); ++i) {
      const auto value = static_cast<double>(got[i]);
      const auto goal = static_cast<double>(wanted[i]);
      // Finite samples are not tested for equality: for floats, that branch is a coin toss.
      if (const double error = std::abs(value - goal); std::isfinite(error)) {
        result.max_error = std::max(result.max_error, error);
        if (error <= tolerance.absolute + tolerance.relative * std::abs(goal)) continue;
      } else {
        if (value == goal || (std::isnan(value) && std::isnan(goal))) continue;
        result.max_error = INFINITY;
      }

      if (result.differing++ == 0)
        std::tie(result.index, result.y, result.expected, result.actual) = std::tie(i, y, goal, value);
      if (is_poisoned(got[i], poison_value)) ++result.unwritten;
    }
  }
  return result;
}

}  // namespace

Comparison compare(ConstImageView actual, ConstImageView expected, Tolerance tolerance,
                   std::byte poison_value) {
  std::map<int, Comparison> bands;
  std::mutex adding;
  for_row_bands(actual.shape.size.height, actual.shape.bytes() / 4, [&](int first, int last) {
    const Comparison band = with_sample_type(actual.shape.format, [&]<class Sample>(Sample) {
      return compare_rows<Sample>(actual, expected, tolerance, poison_value, first, last);
    });
    const std::scoped_lock lock(adding);
    bands[first] = band;
  });

  Comparison total;
  double max_error = 0;
  for (const auto& [first, band] : bands) {
    max_error = std::max(max_error, band.max_error);
    if (total.matches()) {
      total = band;
    } else {
      total.differing += band.differing;
      total.unwritten += band.unwritten;
    }
  }
  total.max_error = max_error;
  total.samples = actual.shape.size.area() * actual.shape.format.channels;
  return total;
}

std::int64_t count_poisoned(ConstImageView image, std::byte poison_value) {
  return with_sample_type(image.shape.format, [&]<class Sample>(Sample) {
    std::int64_t count = 0;
    for (int y = 0; y < image.shape.size.height; ++y) {
      count +=
          std::ranges::count_if(std::span(samples_in_row<Sample>(image, y), samples_per_row(image.shape)),
                                [&](const Sample& sample) { return is_poisoned(sample, poison_value); });
    }
    return count;
  });
}

std::string describe(const Comparison& comparison, const std::string& position) {
  const auto number = [](double value) {
    return fmt::format("{:.{}g}", value, value == std::floor(value) ? 10 : 7);
  };
  return fmt::format("{} of {} samples differ, first at {}: expected {}, got {}", comparison.differing,
                     comparison.samples, position, number(comparison.expected), number(comparison.actual));
}

}  // namespace crosspass
