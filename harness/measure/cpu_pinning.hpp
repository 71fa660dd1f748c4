#pragma once

namespace crosspass {

/// Asks PoCL to keep each of its threads on a CPU of its own. Linux often wakes two on one, which doubles a
/// short run's time at random. It sets a variable, so it must be called before any driver or thread has
/// started.
void pin_cpu_driver_threads();

}  // namespace crosspass
