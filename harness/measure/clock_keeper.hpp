#pragma once

#include <cmath>
#include <functional>
#include <utility>

namespace crosspass {

/// An idle GPU lowers its clock, and a short measurement does not raise it again: its samples agree with each
/// other, and are all several times too slow. This watches the time of a fixed load instead.
class ClockKeeper {
 public:
  /// Runs the load that many times, waits, and returns the microseconds taken.
  using Load = std::function<double(int runs)>;

  explicit ClockKeeper(Load load) : load_(std::move(load)) {}

  /// Keeps the device busy until the load is as quick as it has ever been. Returns whether that took a while,
  /// and so whether what was timed just before may have run slow.
  bool wake();

 private:
  void learn_pace();

  Load load_;
  int runs_ = 1;
  double pace_ = INFINITY;  ///< The least time of `runs_` runs.
};

}  // namespace crosspass
