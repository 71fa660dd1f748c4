#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "harness/monitor.hpp"

namespace crosspass {

using Seconds = std::chrono::duration<double>;

/// Something to time by the wall clock.
struct Subject {
  std::string name;
  std::function<void()> enqueue;  ///< One run.
  std::function<void()> finish;
  /// Optional, and not timed. It comes before each sample, which is then a single run.
  std::function<void()> before;
};

template <class Runner>
Subject subject_of(const std::string& name, Runner& runner) {
  return {name, [&runner] { runner.enqueue(); }, [&runner] { runner.finish(); }};
}

struct Sampling {
  Seconds budget{0.5};       ///< For each subject.
  double precision = 0.005;  ///< Sampling ends once the median's interval is this near it.
  int least_samples = 12;
  /// Runs are batched until a sample takes this long, so that its one wait does not count. 0 times single
  /// runs.
  Microseconds batch_time{2000};
  /// A run this long hardly notices what ran before it, so it is a turn by itself, with none dropped.
  Microseconds self_contained_time{100'000};
};

struct Sampled {
  Timing timing;
  std::optional<Error> failure;

  /// Throws the failure, if there is one.
  [[nodiscard]] double median_time() const;
};

/// The time of so many runs and one wait.
double time_batch(const Subject& subject, int runs);

/// Times the subjects in turns, so that drift touches all alike. A turn is a block of samples after one run
/// that is dropped, since it pays for the change of API or of cache contents.
std::vector<Sampled> sample(std::span<const Subject> subjects, const Sampling& sampling, Monitor& monitor);

/// Each subject's time over the first one's: the median over at least `least_samples` rounds of a turn each.
/// A shared machine's speed drifts by more than near rivals differ, and a ratio within a round cancels that.
/// Throws if a subject fails.
std::vector<double> relative_times(std::span<const Subject> subjects, const Sampling& sampling,
                                   Monitor& monitor);

template <class Work>
double time_once(const Work& work) {
  const Clock::time_point start = Clock::now();
  work();
  return Microseconds(Clock::now() - start).count();
}

/// A device's own time counts only if it accounts for most of the wall time around it, and for no more.
std::optional<double> trusted_device_time(std::optional<Microseconds> device, double wall, double overhead);

}  // namespace crosspass
