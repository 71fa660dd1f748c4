#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "crosspass/plan.hpp"

namespace crosspass {

/// The `glMemoryBarrier` bits. Each names the next use of data that a shader has stored.
enum class Barrier {
  texture_fetch,
  shader_image_access,
  shader_storage,
  uniform,
  framebuffer,
  texture_update,
  buffer_update,
  pixel_buffer,
  client_mapped_buffer,
};
inline constexpr int barrier_count = static_cast<int>(Barrier::client_mapped_buffer) + 1;

/// Bit n stands for `Barrier` n.
using Barriers = std::uint32_t;
constexpr Barriers bit(Barrier barrier) { return Barriers{1} << static_cast<int>(barrier); }
inline constexpr Barriers all_barriers = (Barriers{1} << barrier_count) - 1;

Barrier barrier_for(Access access, Storage storage);

/// When a resource was last touched, on its tracker's clock; 0 is never.
struct AccessHistory {
  std::uint64_t shader_store = 0;
  std::uint64_t shader_read = 0;
};

struct Touch {
  AccessHistory* history = nullptr;
  Barrier path = Barrier::texture_fetch;
  bool writes = false;
};

/// Derives the fewest barrier bits that one GL context needs. A resource owes bits once a shader has
/// stored to it, and its next user pays the one for its own path. It makes no GL call.
class BarrierTracker {
 public:
  /// Records a command, and returns the bits that the caller must issue before it.
  Barriers before(std::span<const Touch> touches);

  /// Records bits that the caller has issued of its own accord.
  void issued(Barriers barriers);

  /// Records that code outside the tracker may have stored to a resource.
  void assume_stored(AccessHistory& history) { history.shader_store = clock_++; }

 private:
  std::uint64_t clock_ = 1;
  /// For each bit, the first command that its latest barrier came before.
  std::array<std::uint64_t, barrier_count> issued_before_{};
};

}  // namespace crosspass
