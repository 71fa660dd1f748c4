#include "harness/tune/probe_timer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "core/fail.hpp"

namespace crosspass {
namespace {

/// Other load slows a CPU in bursts. With short turns, a burst falls on all rivals alike.
constexpr Sampling quick_on_cpu{.budget = Seconds(0.1),
                                .precision = 0.05,
                                .least_samples = 8,
                                .batch_time = Microseconds(400),
                                .self_contained_time = Microseconds(2000)};
constexpr Sampling careful_on_cpu{.budget = Seconds(0.05),
                                  .precision = 0,
                                  .batch_time = Microseconds(1000),
                                  .self_contained_time = Microseconds(2000)};
constexpr Sampling playoff_on_cpu{.budget = Seconds(0.06),
                                  .least_samples = 5,
                                  .batch_time = Microseconds(500),
                                  .self_contained_time = Microseconds(2000)};

/// Over flat content, in a playoff. Most images are natural, so flat ones overrule them only by a wide
/// margin.
constexpr double natural_weight = 3;

}  // namespace

bool is_on_cpu(const Machine& machine, Track track) {
  return machine.device(api_of(track.first)).info().limits.is_cpu;
}

double ProbeTimer::mean_time(Track track, const Contender& contender, Fixture& natural, Fixture& flat) {
  const bool on_cpu = is_on_cpu(racer_.machine(), track);
  std::vector<Run> runs{{&natural, &contender}, {&flat, &contender}};
  const auto yardstick = yardsticks_.find({track, &natural});
  if (yardstick != yardsticks_.end()) runs.push_back({&natural, &yardstick->second.contender});

  std::vector<double> times;
  if (attempt([&] { times = time_together(runs, on_cpu, careful_); })) return INFINITY;
  const double mean = (times[0] + times[1]) / 2;
  if (yardstick != yardsticks_.end()) return mean * yardstick->second.first_time / times[2];
  if (on_cpu) yardsticks_[{track, &natural}] = {contender, times[0]};
  return mean;
}

std::vector<std::size_t> ProbeTimer::ranking(Track track, std::span<const Contender> contenders,
                                             Fixture& natural, Fixture& flat) {
  std::vector<std::size_t> order(contenders.size());
  std::ranges::iota(order, 0);
  if (contenders.size() == 1) return order;
  std::vector<double> totals(contenders.size());
  for (const auto& [fixture, weight] : {std::pair(&natural, natural_weight), std::pair(&flat, 1.0)}) {
    std::vector<Run> runs;
    runs.reserve(contenders.size());
    for (const Contender& contender : contenders) runs.push_back({fixture, &contender});
    std::vector<double> times;
    const auto measure = [&] {
      std::deque<Trial> trials;
      times = is_on_cpu(racer_.machine(), track)
                  ? relative_times(subjects_for(runs, trials), playoff_on_cpu, racer_.monitor())
                  : time_together(runs, false, true);
    };
    if (attempt([&] { racer_.at_full_clock(measure); })) return order;
    for (const auto& [total, time] : std::views::zip(totals, times)) total += weight * time;
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return totals[index]; });
  return order;
}

std::vector<Subject> ProbeTimer::subjects_for(std::span<const Run> runs, std::deque<Trial>& trials) {
  std::vector<Subject> subjects;
  for (const Run& run : runs) {
    const std::string name = run.fixture->name() + "/" + run.contender->label;
    racer_.monitor().guard(name,
                           [&] { trials.emplace_back(racer_.machine(), *run.fixture, *run.contender); });
    subjects.push_back(subject_of(name, trials.back()));
  }
  return subjects;
}

std::vector<double> ProbeTimer::time_together(std::span<const Run> runs, bool on_cpu, bool careful) {
  std::deque<Trial> trials;
  const std::vector<Subject> subjects = subjects_for(runs, trials);
  const Sampling& quick = on_cpu ? quick_on_cpu : quick_sampling;
  const Sampling& slow = on_cpu ? careful_on_cpu : careful_sampling;
  std::vector<double> times;
  for (const auto& [timing, failure] : sample(subjects, careful ? slow : quick, racer_.monitor())) {
    if (failure) throw Error(*failure);
    // What else a CPU does only ever adds time, and a median of few samples does not get rid of it.
    times.push_back(on_cpu || !careful ? std::ranges::min(timing.samples) : median(timing.samples));
  }
  return times;
}

}  // namespace crosspass
