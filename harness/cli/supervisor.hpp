#pragma once

#include <functional>

#include "harness/measure/sampler.hpp"

namespace crosspass {

/// The worker's end of its supervisor.
class Worker : public Monitor {
 public:
  /// False for output that an earlier worker has already written.
  virtual bool claim_output() = 0;
  /// Since the command began, with the time of earlier workers, but not the time that they hung.
  [[nodiscard]] virtual Seconds elapsed() const = 0;
};

/// Runs `work` in a process of its own, and returns its exit status. If a guarded case crashes, or lasts
/// longer than `timeout`, a new worker starts over, and is told that this case fails. The first Ctrl-C asks
/// the worker to wind up, and the second ends it.
///
/// It forks, so it must be called before any driver or thread has started.
int supervise(Seconds timeout, const std::function<int(Worker&)>& work);

inline constexpr int interrupted_status = 130;

}  // namespace crosspass
