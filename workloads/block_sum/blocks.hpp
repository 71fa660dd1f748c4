#pragma once

#include "crosspass/workload.hpp"

namespace crosspass {

int block_of(const Problem& problem);

/// How sums over a grid of `cells` are stored. Floats are 32-bit pixels with the image's channels. Integers
/// are 64 bits for each channel, as `rg32ui` pixels with the low word first, side by side.
Shape sums_shape(Size cells, PixelFormat format);

/// No variant lets a float pass through more additions than this on its way into a block's sum.
constexpr int max_float_additions(int block) { return 2 * block + 64; }

Expected block_sum_reference(const Problem& problem, ConstImageView input);

}  // namespace crosspass
