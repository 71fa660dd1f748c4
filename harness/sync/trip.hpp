#pragma once

#include "backends/machine.hpp"
#include "harness/sync/relay.hpp"

namespace crosspass {

/// A GL pass and then a CL kernel on the same data, again and again, each checking the other's work.
class Trip : Immovable {
 public:
  /// With `Storage::image` the data lives in a GL texture between trips. The passes work on buffers, so it
  /// is copied on each device as well.
  Trip(Device& gl, Device& cl, Route& route, Storage storage, std::size_t bytes, Relay::Work work);

  void run();
  void finish();
  /// Marks the row if any trip so far met stale data.
  void check(Result& row) const { check_relays(row, on_gl_, on_cl_); }

 private:
  Device& gl_;
  Device& cl_;
  Route& route_;
  std::unique_ptr<SharedMemory> shared_;
  std::unique_ptr<Memory> texture_;  ///< If the route cannot share it itself.
  std::unique_ptr<Memory> gl_work_;  ///< These two, if the passes cannot work in the shared memory.
  std::unique_ptr<Memory> cl_work_;
  Relay on_gl_;
  Relay on_cl_;
};

inline constexpr int stress_frames = 200;

/// Runs `stress_frames` trips with slow passes and no wait but the route's own, with a buffer and with a
/// texture. Marks the row if a frame was stale.
void stress(Device& gl, Device& cl, Route& route, Result& row);

}  // namespace crosspass
