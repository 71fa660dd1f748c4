#include "harness/measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace crosspass {
namespace {

std::vector<double> sorted(std::span<const double> samples) {
  std::vector<double> copy(samples.begin(), samples.end());
  std::ranges::sort(copy);
  return copy;
}

}  // namespace

double quantile(std::span<const double> samples, double share) {
  const std::vector<double> order = sorted(samples);
  const double rank = share * static_cast<double>(order.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(order[below], order[std::min(below + 1, order.size() - 1)], rank - std::floor(rank));
}

Interval median_interval(std::span<const double> samples) {
  // How many samples fall below the median is binomial. Drop as many from each end as 2.5% allows.
  const std::vector<double> order = sorted(samples);
  const auto count = static_cast<double>(order.size());
  double log_chance = -count * std::numbers::ln2;
  double tail = std::exp(log_chance);
  std::size_t dropped = 0;
  for (;; ++dropped) {
    log_chance += std::log((count - static_cast<double>(dropped)) / static_cast<double>(dropped + 1));
    tail += std::exp(log_chance);
    if (tail > 0.025) break;
  }
  return {order[dropped], order[order.size() - 1 - dropped]};
}

double relative_margin(std::span<const double> samples) {
  const double middle = median(samples);
  const Interval interval = median_interval(samples);
  return std::max(middle - interval.low, interval.high - middle) / middle;
}

}  // namespace crosspass
