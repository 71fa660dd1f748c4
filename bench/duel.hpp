#pragma once

#include "harness/measure/race.hpp"

namespace crosspass {

/// How many times as long `a` takes as `b`: from many rounds that each time both, or 1 if they run the same
/// plan. Both have one stage, and one placement. Throws if either gives a wrong result.
double time_ratio(Racer& racer, Fixture& fixture, const Contender& a, const Contender& b);

}  // namespace crosspass
