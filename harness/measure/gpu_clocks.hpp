#pragma once

#include <list>

#include "harness/measure/clock_keeper.hpp"
#include "harness/monitor.hpp"
#include "harness/verify/trial.hpp"

namespace crosspass {

/// A `ClockKeeper` for each of a machine's GPUs. Nothing is built until the first `wake`.
class GpuClocks : Immovable {
 public:
  GpuClocks(Machine& machine, Monitor& monitor) : machine_(machine), monitor_(monitor) {}

  /// Returns whether any had slowed down.
  bool wake();

 private:
  struct Gpu {
    Contender contender;
    std::optional<Trial> trial;
    std::optional<ClockKeeper> keeper;
  };

  void add(Backend backend);

  Machine& machine_;
  Monitor& monitor_;
  Workload blur_;
  std::optional<Fixture> fixture_;
  std::list<Gpu> gpus_;
};

}  // namespace crosspass
