#pragma once

#include <deque>
#include <map>

#include "harness/measure/race.hpp"
#include "harness/tune/space.hpp"

namespace crosspass {

inline constexpr Sampling quick_sampling{
    .budget = Seconds(0.004), .precision = 0.02, .least_samples = 3, .batch_time = Microseconds(400)};
inline constexpr Sampling careful_sampling{.budget = Seconds(0.04), .precision = 0.01, .least_samples = 8};

bool is_on_cpu(const Machine& machine, Track track);

/// Times contenders one after another, so that the times of a track can be compared.
class ProbeTimer {
 public:
  ProbeTimer(Racer& racer, bool careful) : racer_(racer), careful_(careful) {}

  /// The mean over two contents of one size. Infinite if it does not run. The caller sees to the GPU's clock.
  double mean_time(Track track, const Contender& contender, Fixture& natural, Fixture& flat);

  /// Their indices, the fastest first, by careful times that are taken in turns on both contents, of which
  /// the natural counts more. If one of them does not run, their order stays.
  std::vector<std::size_t> ranking(Track track, std::span<const Contender> contenders, Fixture& natural,
                                   Fixture& flat);

 private:
  struct Run {
    Fixture* fixture;
    const Contender* contender;
  };
  /// A CPU is shared, and from one second to the next its speed changes by more than configs differ. So there
  /// a track's first contender is timed again beside each later one.
  struct Yardstick {
    Contender contender;
    double first_time = 0;
  };

  /// They last as long as the trials, which it adds.
  std::vector<Subject> subjects_for(std::span<const Run> runs, std::deque<Trial>& trials);
  std::vector<double> time_together(std::span<const Run> runs, bool on_cpu, bool careful);

  Racer& racer_;
  bool careful_;
  std::map<std::pair<Track, const Fixture*>, Yardstick> yardsticks_;
};

}  // namespace crosspass
