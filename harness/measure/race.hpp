#pragma once

#include <map>

#include "harness/measure/gpu_clocks.hpp"
#include "harness/measure/sampler.hpp"
#include "harness/verify/trial.hpp"

namespace crosspass {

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
  Racer(Machine& machine, Monitor& monitor)
      : machine_(machine), monitor_(monitor), clocks_(std::make_shared<GpuClocks>(machine, monitor)) {}
  /// Races as `other` does, under another monitor.
  Racer(const Racer& other, Monitor& monitor)
      : machine_(other.machine_), monitor_(monitor), clocks_(other.clocks_) {}

  /// A row for each contender, in their order; fewer if the monitor interrupts.
  std::vector<Result> race(Fixture& fixture, std::span<const Contender> contenders,
                           const RaceOptions& options);

  /// Measures with the GPUs at full clock, and once more if one turns out to have slowed meanwhile.
  void at_full_clock(const std::function<void()>& measure);
  /// `crosspass::sample`, at full clock.
  std::vector<Sampled> sample(std::span<const Subject> subjects, const Sampling& sampling);
  /// The median time of one subject. Throws if it fails.
  double sample_median(const Subject& subject, const Sampling& sampling);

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
  /// With a stand-in for each stage that does not build. Empty if all do, or if none of a stage's stand-ins
  /// does.
  std::optional<Contender> with_stand_ins(const std::string& name, Contender contender);
  void time_heat(std::span<Entry> heat, const RaceOptions& options);
  void add_details(Entry& entry, const RaceOptions& options);
  void add_steps(Entry& entry);
  void evict_caches(Device& device);

  Machine& machine_;
  Monitor& monitor_;
  std::shared_ptr<GpuClocks> clocks_;
  std::map<Device*, std::optional<double>> copy_rates_;
  std::map<Device*, std::unique_ptr<Memory>> evictors_;
};

}  // namespace crosspass
