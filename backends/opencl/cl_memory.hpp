#pragma once

#include "backends/opencl/cl_api.hpp"
#include "core/device.hpp"

namespace crosspass {

/// A CL image or buffer. Pinned host memory is a buffer that stays mapped.
class ClMemory : public Memory {
 public:
  ClMemory(Device& device, const Layout& layout, ClMemHandle handle, std::byte* mapped = nullptr)
      : Memory(&device, layout, mapped), handle_(std::move(handle)) {}

  [[nodiscard]] cl_mem handle() const { return handle_.get(); }

 private:
  ClMemHandle handle_;
};

inline cl_mem cl_handle(const Memory& memory) { return static_cast<const ClMemory&>(memory).handle(); }

cl_image_format to_cl_format(PixelFormat format);
/// Throws `unsupported` for a format that crosspass has no name for.
PixelFormat from_cl_format(cl_image_format format);

}  // namespace crosspass
