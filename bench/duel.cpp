#include "bench/duel.hpp"

#include <algorithm>
#include <cmath>

namespace crosspass {
namespace {

/// Each set has new scratch memory, since where that lies can favour one side.
constexpr int pairs_of_sets = 3;
/// The budget lets a turn of short runs take several samples, so that a stall in one of them does not count.
constexpr Sampling one_set{.budget = Seconds(0.04),
                           .precision = 0,
                           .least_samples = 7,
                           .batch_time = Microseconds(1000),
                           .self_contained_time = Microseconds(10'000)};

}  // namespace

double time_ratio(Racer& racer, Fixture& fixture, const Contender& a, const Contender& b) {
  for (const Result& row : racer.race(fixture, std::array{a, b}, {.timed = false})) {
    if (row.status != Status::ok) throw std::runtime_error(row.name + ": " + row.reason);
  }
  if (a.picks[0].backend == b.picks[0].backend && a.picks[0].candidate.plan == b.picks[0].candidate.plan)
    return 1;

  const auto second_over_first = [&](const Contender& first, const Contender& second) {
    Trial one(racer.machine(), fixture, first);
    Trial other(racer.machine(), fixture, second);
    return relative_times(std::array{subject_of(first.label, one), subject_of(second.label, other)}, one_set,
                          racer.monitor())[1];
  };
  std::array<double, pairs_of_sets> ratios{};
  racer.at_full_clock([&] {
    // Each side goes first once, which cancels whatever going first is worth.
    std::ranges::generate(ratios,
                          [&] { return std::sqrt(second_over_first(b, a) / second_over_first(a, b)); });
  });
  return median(ratios);
}

}  // namespace crosspass
