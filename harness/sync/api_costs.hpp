#pragma once

#include "harness/measure/race.hpp"

// What synchronizing costs within one API.
namespace crosspass {

/// A near-empty dispatch, draw and CL launch: queued up, flushed, fenced and finished.
std::vector<Result> measure_launches(Racer& racer, const Sampling& sampling);

/// Dependent compute passes with each barrier bit, with all and with none; and render-then-sample.
std::vector<Result> measure_barriers(Racer& racer, const Sampling& sampling);

std::string barrier_verdict(std::span<const Result> rows);

}  // namespace crosspass
