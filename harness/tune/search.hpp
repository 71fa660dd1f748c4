#pragma once

#include <functional>
#include <span>

#include "harness/tune/space.hpp"

namespace crosspass {

/// Fills in a config's times. It leaves them empty once the tuner has to stop.
using Probe = std::function<void(const Family&, Config&)>;

/// How many times as long as its track's best so far a run of `time` takes at this size.
double lag(std::span<const Family> families, Track track, std::size_t size, double time);

/// Probes the neighbours of each size's leaders until they have none that is new. Compiling is what takes
/// the time, so it tries few programs, and many ways to launch each. It starts from the configs already
/// tried.
void search(std::span<Family> families, const Probe& probe);

}  // namespace crosspass
