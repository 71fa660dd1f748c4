#pragma once

#include "workloads/blur/gaussian.hpp"
#include "workloads/kernel_kit.hpp"

namespace crosspass {

Variant blur_matrix_variant();
Variant blur_fused_variant();
Variant blur_strips_variant();
Variant blur_runs_variant();
Variant blur_two_pass_variant();
std::vector<Variant> blur_approximate_variants();

/// A pass with what blur_arithmetic.* needs.
PassBuilder blur_pass(const Target& target, std::string_view stem, const Gaussian& gaussian);

/// RADIUS and WEIGHTS, for kernels that have the weights compiled in.
Defines compiled_weights(const Gaussian& gaussian, PixelFormat format);

}  // namespace crosspass
