#pragma once

#include "crosspass/workload.hpp"

namespace crosspass {

/// How far a float32 weighted sum of `input`'s samples may be from the exact one, if no term passes through
/// more than `roundings` operations, the weights add up to `total_weight`, and it is stored as `stored`.
Tolerance float_tolerance(ConstImageView input, int roundings, double total_weight, SampleType stored);

}  // namespace crosspass
