#pragma once

#include <map>
#include <span>

#include "backends/opencl/cl_discovery.hpp"
#include "backends/opencl/cl_memory.hpp"
#include "core/device.hpp"
#include "core/small_cache.hpp"

namespace crosspass {

class ClDevice final : public Device {
 public:
  /// Makes a context, with any extra properties, and an in-order queue.
  explicit ClDevice(const ClCandidate& candidate, std::span<const cl_context_properties> properties = {});
  /// Works on an application's in-order queue.
  explicit ClDevice(cl_command_queue queue);
  ~ClDevice() override;

  [[nodiscard]] cl_platform_id platform() const { return platform_; }
  [[nodiscard]] cl_device_id id() const { return id_; }
  [[nodiscard]] cl_context context() const { return context_.get(); }
  [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }

  /// Later buffers get spare rows behind them, so that a kernel with no bounds check does less harm.
  void leave_room_for_overruns() { spare_rows_ = 64; }

  /// Builds the program on first use. The device keeps it.
  cl_program program(const Source& source, const Defines& defines);

  std::unique_ptr<Memory> wrap(Image& image, const Layout& layout) override;
  void copy(Memory& from, Memory& to) override;
  void fill(Memory& memory, std::byte value) override;
  void flush() override;
  void finish() override;
  std::unique_ptr<Fence> make_fence() override;
  std::optional<Microseconds> time_on_device(const std::function<void()>& enqueue) override;
  [[nodiscard]] std::size_t programs_built() const override { return programs_.size(); }

 private:
  ClDevice(const ClCandidate& candidate, cl_command_queue queue);

  std::unique_ptr<Memory> allocate_checked(const Layout& layout) override;
  std::unique_ptr<Prepared> prepare_checked(const Plan& plan) override;

  void copy_with_host(Memory& on_device, Memory& on_host, bool upload);

  cl_platform_id platform_;
  cl_device_id id_;
  std::size_t spare_rows_ = 0;
  ClContextHandle context_;
  ClQueueHandle queue_;
  ClQueueHandle profiling_queue_;
  std::map<std::string, ClProgramHandle> programs_;
  SmallCache<Shape, Memory> relays_;
};

}  // namespace crosspass
