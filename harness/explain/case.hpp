#pragma once

#include "harness/measure/race.hpp"
#include "workloads/user/kernel_interface.hpp"

namespace crosspass {

/// How a kernel answers a flat image and thin lines.
struct FilterResponse {
  double gain = 1;
  Size taps;  ///< How wide a line comes out, across and down.
};

/// One contender under examination.
struct Case {
  Racer& racer;
  Fixture& fixture;
  const Contender& contender;
  const Result& row;
  /// The fastest row that is right, and the row that it was held to. Either may be null.
  const Result* leader = nullptr;
  const Contender* baseline = nullptr;

  std::vector<std::string> findings;
  std::optional<FilterResponse> response;

  [[nodiscard]] const Pick& pick() const { return contender.picks[0]; }
  [[nodiscard]] const Limits& limits() const {
    return racer.machine().device(api_of(pick().backend)).info().limits;
  }
  [[nodiscard]] bool is_users() const {
    return contender.picks.size() == 1 && pick().candidate.variant->is_users;
  }
  /// What a user's dispatch declares.
  [[nodiscard]] KernelInterface interface_of(const Dispatch& dispatch) const {
    return read_interface(dispatch.kernel.source,
                          pick().backend == Backend::opencl ? Backend::opencl : Backend::gl_compute,
                          dispatch.entry);
  }
};

/// Each adds to the case's findings. The first also measures its response.
void examine_output(Case& it);
void examine_speed(Case& it);

}  // namespace crosspass
