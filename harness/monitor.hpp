#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "harness/results/result.hpp"

namespace crosspass {

/// How long work tells of its progress, and learns that it should stop. This base does neither.
class Monitor : Immovable {
 public:
  virtual ~Monitor() = default;

  virtual void progress(const std::string& /*activity*/) {}
  [[nodiscard]] virtual bool interrupted() const { return false; }

  /// Runs work that could crash or hang a driver. If work of this name did, it throws `driver` instead.
  virtual void guard(const std::string& /*name*/, const std::function<void()>& work) { work(); }

  /// What `work` returns. If the command starts over after a crash, finished work is not done again.
  /// Whatever decides how much is printed must come through here, or be the same each time.
  virtual Results remember(const std::function<Results()>& work) { return work(); }
  std::vector<Result> remember_rows(const std::function<std::vector<Result>()>& work) {
    return remember([&] { return Results{.rows = work()}; }).rows;
  }
};

}  // namespace crosspass
