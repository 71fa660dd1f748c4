#pragma once

#include <map>

#include "harness/measure/sampler.hpp"
#include "harness/verify/trial.hpp"

namespace crosspass {

Subject subject_of(const std::string& name, Trial& trial);

struct RaceOptions {
  bool timed = true;
  /// Also the device's own time, the latency, the time with transfers, and the share of the copy rate.
  bool detailed = false;
  bool cold = false;  ///< Evicts the caches before each run.
  bool per_pass = false;
  /// What approximate variants may be off by, in 255ths of full scale.
  double max_error = 0;
  Sampling sampling;
};

/// Verifies contenders, and times those that are right against each other.
class Racer {
 public:
  Racer(Machine& machine, Monitor& monitor) : machine_(machine), monitor_(monitor) {}

  /// A row for each contender, in their order; fewer if the monitor interrupts.
  std::vector<Result> race(Fixture& fixture, std::span<const Contender> contenders,
                           const RaceOptions& options);

  /// Bytes read and written per microsecond by a large copy, if the device can run one.
  std::optional<double> copy_rate(Device& device);

  [[nodiscard]] Machine& machine() const { return machine_; }
  [[nodiscard]] Monitor& monitor() const { return monitor_; }

 private:
  struct Entry {
    Result row;
    std::unique_ptr<Trial> trial;
  };

  Entry qualify(Fixture& fixture, const Contender& contender, const RaceOptions& options);
  void time_heat(std::span<Entry> heat, const RaceOptions& options);
  void add_details(Entry& entry, const RaceOptions& options);
  void add_steps(Entry& entry);
  void evict_caches(Device& device);

  Machine& machine_;
  Monitor& monitor_;
  std::map<Device*, std::optional<double>> copy_rates_;
  std::map<Device*, std::unique_ptr<Memory>> evictors_;
};

}  // namespace crosspass
