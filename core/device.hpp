#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "crosspass/backend.hpp"
#include "crosspass/plan.hpp"

// The seam between plans and APIs. A device, and all that it made, belongs to one thread at a time and
// must outlive its memory and prepared plans. Calls only enqueue unless they say that they wait.
namespace crosspass {

class Device;

using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

/// A base for objects that own driver handles, or that others point to.
struct Immovable {
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
  ~Immovable() = default;
};

/// An image or a buffer on a device, or rows in host memory.
class Memory : Immovable {
 public:
  /// Refers to ordinary host memory, which the caller keeps alive. A const view is only ever read.
  explicit Memory(ImageView pixels)
      : Memory(nullptr, {Storage::host, pixels.shape, pixels.stride}, pixels.data) {}
  explicit Memory(ConstImageView pixels)
      : Memory(ImageView{const_cast<std::byte*>(pixels.data), pixels.shape, pixels.stride}) {}
  virtual ~Memory() = default;

  /// The device that allocated it; null for ordinary host memory.
  [[nodiscard]] Device* device() const { return device_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// For `Storage::host` only.
  [[nodiscard]] ImageView pixels() const { return {host_, layout_.shape, layout_.stride}; }

 protected:
  Memory(Device* device, const Layout& layout, std::byte* host = nullptr)
      : device_(device), layout_(layout), host_(host) {}

 private:
  Device* device_;
  Layout layout_;
  std::byte* host_;
};

using Memories = std::span<Memory* const>;

/// A plan's compiled programs and scratch memory. Running it compiles and allocates nothing.
class Prepared : Immovable {
 public:
  virtual ~Prepared() = default;

  /// The memory must be this device's, in the layouts and the order that the plan gives.
  void run(Memories inputs, Memories outputs) { run_passes(inputs, outputs, 0, pass_count_); }
  /// Runs passes `first` up to `last`, which is excluded.
  void run_passes(Memories inputs, Memories outputs, std::size_t first, std::size_t last);

 protected:
  /// Allocates the scratch memory.
  Prepared(Device& device, const Plan& plan);

  /// The memory behind the plan's resource `index`, in the current run.
  [[nodiscard]] Memory& memory(std::size_t index) const { return *slots_[index]; }

  /// What carries out a `Clear` or a `Copy`.
  std::function<void()> transfer_step(const Plan& plan, const Pass& pass);

 private:
  virtual void enqueue(std::size_t first, std::size_t last) = 0;
  void bind(Memories memories, std::span<const std::size_t> slots);

  Device& device_;
  std::size_t pass_count_;
  std::vector<Layout> layouts_;
  std::vector<Memory*> slots_;
  std::vector<std::size_t> input_slots_;
  std::vector<std::size_t> output_slots_;
  std::vector<std::unique_ptr<Memory>> scratch_;
};

/// Marks a point in a device's work.
class Fence : Immovable {
 public:
  virtual ~Fence() = default;
  /// Moves the mark to after all that is enqueued so far, and flushes.
  virtual void place() = 0;
  [[nodiscard]] virtual bool reached() = 0;
  virtual void wait() = 0;
};

class Device : Immovable {
 public:
  virtual ~Device() = default;

  [[nodiscard]] const DeviceInfo& info() const { return info_; }

  /// `Storage::host` gives pinned memory, which this device copies to and from at full speed.
  std::unique_ptr<Memory> allocate(const Layout& layout);
  /// Memory that is the image's own bytes, so that a copy between the two, which is still needed, is free.
  /// Null unless the device is a CPU that can use them in this layout. The image must outlive it.
  virtual std::unique_ptr<Memory> wrap(Image& /*image*/, const Layout& /*layout*/) { return nullptr; }
  /// Checks the plan, then compiles it. The device keeps programs, so a second use compiles nothing.
  std::unique_ptr<Prepared> prepare(const Plan& plan);

  /// Copies between memory of one shape, in any two layouts. Either may be host memory. If that is not
  /// this device's own pinned memory, the call waits until it is done with it.
  virtual void copy(Memory& from, Memory& to) = 0;
  /// Sets every byte of an image or a buffer.
  virtual void fill(Memory& memory, std::byte value) = 0;

  virtual void flush() = 0;
  /// Waits for all work, and throws if any of it failed.
  virtual void finish() = 0;
  virtual std::unique_ptr<Fence> make_fence() = 0;

  /// Runs `enqueue`, waits, and returns what the device's own clock says that it took. Some drivers
  /// make this up, so hold it against the wall clock.
  virtual std::optional<Microseconds> time_on_device(const std::function<void()>& enqueue) = 0;

  /// How many programs this device has compiled so far.
  [[nodiscard]] virtual std::size_t programs_built() const = 0;

  /// These two wait.
  void upload(ConstImageView from, Memory& to);
  Image download(Memory& from);

 protected:
  explicit Device(DeviceInfo info) : info_(std::move(info)) {}

 private:
  virtual std::unique_ptr<Memory> allocate_checked(const Layout& layout) = 0;
  virtual std::unique_ptr<Prepared> prepare_checked(const Plan& plan) = 0;

  DeviceInfo info_;
};

/// Mesa's llvmpipe, under GL or under rusticl, ends an invocation's loops early and does not say so.
inline int loop_limit_of(std::string_view device_name) {
  return device_name.starts_with("llvmpipe") ? 65535 : 0;
}

/// What memory is filled with before a run, so that reading or keeping it gives a wrong answer.
inline constexpr std::byte poison{0xCD};

}  // namespace crosspass
