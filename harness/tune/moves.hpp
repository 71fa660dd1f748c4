#pragma once

#include "harness/measure/race.hpp"
#include "library/tuning.hpp"

namespace crosspass {

/// Times the way from each place to each kind of memory that the backends' kernels take, and the way back
/// for their outputs, at the fixtures' sizes. It stops at the deadline, with whole curves only.
void time_moves(Racer& racer, const Workload& workload, std::span<const std::unique_ptr<Fixture>> fixtures,
                std::span<const Backend> backends, Tuning& tuning, Clock::time_point deadline);

}  // namespace crosspass
