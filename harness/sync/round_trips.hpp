#pragma once

#include "harness/measure/race.hpp"
#include "harness/sync/trace.hpp"

// What it costs to go from GL to CL and back. Both APIs must be there.
namespace crosspass {

inline constexpr std::size_t usual_round_trip_bytes = std::size_t{16} << 20;

/// Stresses each way that fits the placement, then times those that pass from 4 KiB to 256 MiB, beside the
/// bare switch of API and hand-written baselines.
std::vector<Result> measure_round_trips(Racer& racer, const Sampling& sampling, const Placement& placement,
                                        Trace& trace);

/// The same for the way that the machine would take, at the usual size.
std::vector<Result> measure_usual_round_trip(Racer& racer, const Sampling& sampling);

/// Whether the row is for one of crosspass's ways, and not a baseline.
bool is_way(const Result& row);

std::string stress_verdict(std::span<const Result> rows);
/// Names the fastest way that is guaranteed and passed the stress test, and what follows from its cost.
std::string crossing_verdict(std::span<const Result> rows);

}  // namespace crosspass
