#pragma once

#include <optional>
#include <string>

#include "crosspass/backend.hpp"
#include "crosspass/settings.hpp"

namespace crosspass {

/// What a choice rests on, from the firmest down.
enum class Basis {
  measured,      ///< Tuned on this device and driver, at this size.
  interpolated,  ///< Tuned on this device and driver, at other sizes.
  similar,       ///< Tuned with another driver or other kernels, or on a like device.
  defaults,      ///< Not tuned.
};

std::string to_string(Basis basis);

/// One way to run a problem.
struct Choice {
  Backend backend = Backend::opencl;
  std::string variant;
  Settings config;
  std::optional<RouteKind> route;        ///< Only if the data has to cross between the APIs.
  std::optional<double> predicted_time;  ///< Microseconds for one run, with its copies and crossings.
  Basis basis = Basis::defaults;
};

struct Selection : Choice {
  std::optional<Choice> runner_up;  ///< The best on another backend.
  std::string reason;
};

}  // namespace crosspass
