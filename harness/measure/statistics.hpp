#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace crosspass {

struct Timing {
  std::vector<double> samples;  ///< Microseconds for one run; each is the mean of a batch.
  std::int64_t iterations = 0;  ///< Runs in all samples.
  double cpu_time = 0;          ///< Of the calling thread, for one run.
};

struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool overlaps(const Interval& other) const { return low <= other.high && other.low <= high; }
};

/// These need at least one sample.
double quantile(std::span<const double> samples, double share);
inline double median(std::span<const double> samples) { return quantile(samples, 0.5); }

/// Holds the true median with at least 95% confidence, whatever the distribution. Fewer than six samples
/// cannot give that, and give their whole range.
Interval median_interval(std::span<const double> samples);

/// How far the interval reaches from the median, as a share of it.
double relative_margin(std::span<const double> samples);

}  // namespace crosspass
