#pragma once

#include "workloads/histogram/binning.hpp"
#include "workloads/kernel_kit.hpp"

namespace crosspass {

Variant histogram_shared_table_variant();
Variant histogram_strips_variant();
Variant histogram_global_atomics_variant();
Variant histogram_image_atomics_variant();
Variant histogram_scatter_variant();

/// A plan that so far has only "input" and "counts", in that order.
Plan histogram_plan(const Target& target, Path path);

/// Zeroes the plan's counts.
Pass clear_counts(const Target& target);

/// A pass that reads the plan's input, with what histogram_bins.* needs.
PassBuilder histogram_pass(const Target& target, std::string_view stem, const Plan& plan, Path path);

}  // namespace crosspass
