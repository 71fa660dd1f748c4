#pragma once

#include <cmath>
#include <vector>

#include "harness/measure/lineup.hpp"

// What the tuner chooses among.
namespace crosspass {

struct Config {
  Settings settings;
  /// Equal for configs of a family that differ only in how they are launched, and so compile once.
  std::size_t program = 0;
  /// At each size, the smallest first; infinite where it did not run. Empty until it is tried.
  std::vector<double> times;

  /// Infinite also if it was not tried.
  [[nodiscard]] double time_at(std::size_t size) const { return times.empty() ? INFINITY : times[size]; }
};

/// Selection needs each backend's best for each kind of input, since a copy may cost more than a kernel.
using Track = std::pair<Backend, Storage>;

/// The configs of one variant on one track.
struct Family {
  Track track;
  const Variant* variant = nullptr;
  std::vector<Tunable> tunables;
  std::vector<Config> configs;  ///< Never empty. The default comes first.
};

/// The configs that are within the devices' limits, each track's most preferred variant first. Compiles
/// nothing.
std::vector<Family> families_of(const Machine& machine, const Workload& workload, const Problem& problem,
                                const Lineup& lineup);

}  // namespace crosspass
