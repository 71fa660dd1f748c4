#pragma once

#include <memory>
#include <span>

#include "core/device.hpp"

namespace crosspass {

/// Which way the contents of shared memory have to travel. A route that copies skips the other way.
enum class Flow { to_cl, to_gl, both };

/// One piece of data as each API sees it, in the same layout. GL holds it, except between
/// `Route::hand_to_cl` and `Route::hand_to_gl`.
class SharedMemory : Immovable {
 public:
  virtual ~SharedMemory() = default;
  [[nodiscard]] virtual Memory& gl() = 0;
  [[nodiscard]] virtual Memory& cl() = 0;
};

/// One way of handing data between a GL device and a CL device, with one way of ordering them.
class Route : Immovable {
 public:
  virtual ~Route() = default;

  [[nodiscard]] virtual RouteKind kind() const = 0;
  [[nodiscard]] virtual SyncMode sync_mode() const = 0;

  /// Every route shares buffers. Where it does not share images, they go through a buffer.
  [[nodiscard]] virtual bool shares_images() const = 0;
  virtual std::unique_ptr<SharedMemory> allocate(const Layout& layout, Flow flow) = 0;

  /// CL work enqueued after this sees what GL work enqueued before it did to the objects.
  virtual void hand_to_cl(std::span<SharedMemory* const> objects) = 0;
  /// The reverse, for the same objects.
  virtual void hand_to_gl(std::span<SharedMemory* const> objects) = 0;

  /// Hears of each step of a handover, such as "GL wait" or "acquire", and how long the caller spent in it.
  using Observer = std::function<void(std::string_view step, Clock::time_point start, Clock::time_point end)>;
  void observe(Observer observer) { observer_ = std::move(observer); }

 protected:
  template <class Work>
  void step(std::string_view name, const Work& work) {
    if (!observer_) return work();
    const Clock::time_point start = Clock::now();
    work();
    observer_(name, start, Clock::now());
  }

 private:
  Observer observer_;
};

}  // namespace crosspass
