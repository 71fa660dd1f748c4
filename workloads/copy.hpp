#pragma once

#include "crosspass/workload.hpp"

namespace crosspass {

/// The output is the input. It is the yardstick for a device's memory.
Workload copy_workload();

}  // namespace crosspass
