#include "core/barrier_tracker.hpp"

#include <algorithm>

namespace crosspass {
namespace {

/// Image and storage writes are the only ones that GL does not order by itself.
bool is_shader_store(const Touch& touch) {
  return touch.writes &&
         (touch.path == Barrier::shader_image_access || touch.path == Barrier::shader_storage);
}

bool is_shader_read(const Touch& touch) { return !touch.writes && touch.path <= Barrier::uniform; }

}  // namespace

Barrier barrier_for(Access access, Storage storage) {
  switch (access) {
    case Access::sampled:
      return Barrier::texture_fetch;
    case Access::image:
      return Barrier::shader_image_access;
    case Access::storage:
      return Barrier::shader_storage;
    case Access::uniform:
      return Barrier::uniform;
    case Access::target:
      return Barrier::framebuffer;
    case Access::transfer:
      break;
  }
  return storage == Storage::image ? Barrier::texture_update : Barrier::buffer_update;
}

Barriers BarrierTracker::before(std::span<const Touch> touches) {
  Barriers needed = 0;
  for (const Touch& touch : touches) {
    // A store must also wait for earlier reads, or it could overtake them.
    const std::uint64_t hazard =
        std::max(touch.history->shader_store, is_shader_store(touch) ? touch.history->shader_read : 0);
    if (hazard != 0 && hazard >= issued_before_[static_cast<std::size_t>(touch.path)])
      needed |= bit(touch.path);
  }
  issued(needed);

  for (const Touch& touch : touches) {
    if (is_shader_store(touch)) touch.history->shader_store = clock_;
    if (is_shader_read(touch)) touch.history->shader_read = clock_;
  }
  ++clock_;
  return needed;
}

void BarrierTracker::issued(Barriers barriers) {
  for (int index = 0; index < barrier_count; ++index) {
    if ((barriers >> index & 1) != 0) issued_before_[index] = clock_;
  }
}

}  // namespace crosspass
