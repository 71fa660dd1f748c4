#include "bench/duel.hpp"

#include <algorithm>

namespace crosspass {
namespace {

/// Each set has new scratch memory, since where that lies can favour one side.
constexpr int sets = 5;
const Sampling one_set{.budget = {},
                       .precision = 0,
                       .least_samples = 7,
                       .batch_time = Microseconds(1000),
                       .self_contained_time = Microseconds(10'000)};

}  // namespace

double time_ratio(Racer& racer, Fixture& fixture, const Contender& a, const Contender& b) {
  for (const Result& row : racer.race(fixture, std::array{a, b}, {.timed = false})) {
    if (row.status != Status::ok) throw std::runtime_error(row.name + ": " + row.reason);
  }
  std::array<double, sets> ratios{};
  racer.at_full_clock([&] {
    std::ranges::generate(ratios, [&] {
      Trial rival(racer.machine(), fixture, b);
      Trial own(racer.machine(), fixture, a);
      return relative_times(std::array{subject_of(b.label, rival), subject_of(a.label, own)}, one_set,
                            racer.monitor())[1];
    });
  });
  return median(ratios);
}

}  // namespace crosspass
