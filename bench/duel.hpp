#pragma once

#include "harness/measure/race.hpp"

namespace crosspass {

/// How many times as long `a` takes as `b`: the median over many short rounds that each time both. A shared
/// machine's speed drifts by more than near rivals differ, and a ratio within a round cancels that. Throws if
/// either gives a wrong result.
double time_ratio(Racer& racer, Fixture& fixture, const Contender& a, const Contender& b);

}  // namespace crosspass
