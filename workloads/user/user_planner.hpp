#pragma once

#include "workloads/user/kernel_interface.hpp"
#include "workloads/user/manifest.hpp"

namespace crosspass {

/// The shapes of the manifest's inputs or outputs. `base` is the workload that it extends, if any.
std::vector<Shape> manifest_shapes(const Manifest& manifest, const Workload* base, const Problem& problem,
                                   Role role);

Plan plan_user_variant(const Manifest& manifest, const Workload* base, const VariantSpec& variant,
                       const Target& target, const Settings& config);

/// The group that the variant's first kernel declares, or else the usual one.
Size own_group(const VariantSpec& variant, const Problem& problem, const Settings& config);

/// What a uniform with a customary name such as `width`, `resolution` or `texelSize` gets by itself.
std::optional<std::vector<double>> customary_value(const Declaration& uniform, Size size);

}  // namespace crosspass
