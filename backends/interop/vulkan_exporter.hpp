#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/device.hpp"

namespace crosspass {

/// GL and CL can only import memory and semaphores, so Vulkan makes them. It is opened at run time.
class VulkanExporter : Immovable {
 public:
  /// Memory or a semaphore. It must go before its exporter does.
  class Object : Immovable {
   public:
    Object(std::uint64_t bytes, std::function<int()> open, std::function<void()> destroy)
        : bytes_(bytes), open_(std::move(open)), destroy_(std::move(destroy)) {}
    ~Object() { destroy_(); }

    /// The allocation's whole size, which importers must be told.
    [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

    /// Hands a new file descriptor to `importer`, which owns it unless it throws.
    void export_to(const std::function<void(int descriptor)>& importer) const;

   private:
    std::uint64_t bytes_;
    std::function<int()> open_;
    std::function<void()> destroy_;
  };

  /// Opens the device with this UUID, or throws `unsupported`.
  explicit VulkanExporter(const std::string& uuid);
  ~VulkanExporter();

  std::unique_ptr<Object> allocate(std::size_t bytes);
  std::unique_ptr<Object> make_semaphore();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosspass
