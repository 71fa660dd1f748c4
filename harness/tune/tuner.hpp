#pragma once

#include "harness/measure/lineup.hpp"
#include "harness/measure/race.hpp"
#include "library/tuning.hpp"

namespace crosspass {

struct TuneOptions {
  PixelFormat format;
  Settings parameters;
  std::vector<Size> sizes;  ///< If empty, a range that suits the devices.
  Lineup lineup;            ///< Its backends, its variants if it names any, and its values for tunables.
  Seconds budget{55};
  bool exhaustive = false;  ///< Times every config carefully at every size, whatever the budget.
};

struct TuneOutcome {
  Tuning tuning;
  std::vector<Result> winners;   ///< On natural content, at each size, for each backend and kind of input.
  std::vector<Result> failures;  ///< Candidates that gave wrong output or failed in the driver.
  int tried = 0;
  int possible = 0;
  bool complete = true;  ///< False if the budget or an interrupt cut the search short.
};

/// Searches one workload's variants and tunables, and times the moves that selection needs. Every entry of
/// the outcome was verified at its own size.
TuneOutcome tune(Racer& racer, const Workload& workload, const TuneOptions& options);

}  // namespace crosspass
