#pragma once

#include "crosspass/workload.hpp"

// Workloads and variants that exist to be studied, and not to be used.
namespace crosspass {

/// See studies/probe.*. Its parameters are "reach", "work" and "stripe". Its variant "pixel" has the tunables
/// "group", "remap", "read", "write", "qualifiers" and "geometry"; "store-removed" is wrong on purpose.
Workload probe_workload();

/// Of r32f images, with the variants "direct" and "through-tile".
Workload transpose_workload();

/// The blur, with the variant "tiled" for r32f. Its tunables are "tile_kib", "conflicted" and "computed".
Workload blur_with_specimens();

/// The histogram, with the variants "one-group" and "table-per-16x16".
Workload histogram_with_specimens();

}  // namespace crosspass
