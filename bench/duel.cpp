#include "bench/duel.hpp"

#include <algorithm>

namespace crosspass {
namespace {

/// Each set has new scratch memory, since where that lies can favour one side.
constexpr int sets = 5;
constexpr int rounds_in_a_set = 5;
/// In the order a, b, a, b. The lesser of two samples leaves out what a change of API costs.
const Sampling one_round{.budget = {}, .least_samples = 2, .self_contained_time = {}};

double least_time(const Sampled& sampled) {
  if (sampled.failure) throw Error(*sampled.failure);
  return std::ranges::min(sampled.timing.samples);
}

}  // namespace

double time_ratio(Racer& racer, Fixture& fixture, const Contender& a, const Contender& b) {
  for (const Result& row : racer.race(fixture, std::array{a, b}, {.timed = false})) {
    if (row.status != Status::ok) throw std::runtime_error(row.name + ": " + row.reason);
  }
  std::vector<double> ratios;
  racer.at_full_clock([&] {
    ratios.clear();
    for (int set = 0; set < sets; ++set) {
      Trial first(racer.machine(), fixture, a);
      Trial second(racer.machine(), fixture, b);
      const std::array subjects{subject_of(a.label, first), subject_of(b.label, second)};
      std::generate_n(std::back_inserter(ratios), rounds_in_a_set, [&] {
        const std::vector<Sampled> round = sample(subjects, one_round, racer.monitor());
        return least_time(round[0]) / least_time(round[1]);
      });
    }
  });
  return median(ratios);
}

}  // namespace crosspass
