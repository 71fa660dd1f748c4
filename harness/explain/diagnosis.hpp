#pragma once

#include "harness/measure/race.hpp"

namespace crosspass {

/// What is wrong with each contender, or makes it slow: each finding has its figure and a remedy. Where a
/// quick experiment settles a question, it is run. `rows` are those of the contenders' race on this fixture.
std::vector<Finding> diagnose(Racer& racer, Fixture& fixture, std::span<const Contender> contenders,
                              std::span<const Result> rows);

}  // namespace crosspass
