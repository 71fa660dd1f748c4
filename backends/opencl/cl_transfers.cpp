// ClDevice's copies and fills.
#include <array>

#include "backends/opencl/cl_device.hpp"
#include "core/arithmetic.hpp"
#include "core/samples.hpp"

namespace crosspass {
namespace {

using Triple = std::array<std::size_t, 3>;
constexpr Triple origin{};

Triple pixel_region(const Shape& shape) {
  return {static_cast<std::size_t>(shape.size.width), static_cast<std::size_t>(shape.size.height), 1};
}

Triple byte_region(const Shape& shape) { return {shape.row_bytes(), pixel_region(shape)[1], 1}; }

bool is_tight(const Layout& layout) { return layout.stride == layout.shape.row_bytes(); }

}  // namespace

void ClDevice::copy(Memory& from, Memory& to) {
  const Layout& source = from.layout();
  const Layout& target = to.layout();
  if (source.storage == Storage::host) return copy_with_host(to, from, true);
  if (target.storage == Storage::host) return copy_with_host(from, to, false);

  // Copies between an image and a buffer know only tight rows.
  if (source.storage != target.storage && !(is_tight(source) && is_tight(target))) {
    Memory& tight = relays_.get(source.shape, [&] { return allocate({Storage::buffer, source.shape}); });
    copy(from, tight);
    return copy(tight, to);
  }

  const Triple pixels = pixel_region(source.shape);
  cl_mem a = cl_handle(from);
  cl_mem b = cl_handle(to);
  if (source.storage == Storage::image && target.storage == Storage::image) {
    check_cl(
        clEnqueueCopyImage(queue(), a, b, origin.data(), origin.data(), pixels.data(), 0, nullptr, nullptr),
        "clEnqueueCopyImage");
  } else if (source.storage == Storage::image) {
    check_cl(clEnqueueCopyImageToBuffer(queue(), a, b, origin.data(), pixels.data(), 0, 0, nullptr, nullptr),
             "clEnqueueCopyImageToBuffer");
  } else if (target.storage == Storage::image) {
    check_cl(clEnqueueCopyBufferToImage(queue(), a, b, 0, origin.data(), pixels.data(), 0, nullptr, nullptr),
             "clEnqueueCopyBufferToImage");
  } else if (is_tight(source) && is_tight(target)) {
    check_cl(clEnqueueCopyBuffer(queue(), a, b, 0, 0, source.bytes(), 0, nullptr, nullptr),
             "clEnqueueCopyBuffer");
  } else {
    check_cl(
        clEnqueueCopyBufferRect(queue(), a, b, origin.data(), origin.data(), byte_region(source.shape).data(),
                                source.stride, 0, target.stride, 0, 0, nullptr, nullptr),
        "clEnqueueCopyBufferRect");
  }
}

void ClDevice::copy_with_host(Memory& on_device, Memory& on_host, bool upload) {
  const Layout& layout = on_device.layout();
  const ImageView host = on_host.pixels();
  const cl_bool blocking = on_host.device() == this ? CL_FALSE : CL_TRUE;
  // A read takes the same arguments as its write.
  const auto transfer = [&](auto write, auto read, auto... where) {
    const auto enqueue = [&](auto function) {
      return function(queue(), cl_handle(on_device), blocking, where..., host.data, 0, nullptr, nullptr);
    };
    check_cl(upload ? enqueue(write) : enqueue(read), upload ? "an OpenCL upload" : "an OpenCL read-back");
  };

  if (layout.storage == Storage::image) {
    transfer(clEnqueueWriteImage, clEnqueueReadImage, origin.data(), pixel_region(layout.shape).data(),
             host.stride, 0);
  } else if (is_tight(layout) && is_tight(on_host.layout())) {
    transfer(clEnqueueWriteBuffer, clEnqueueReadBuffer, 0, layout.bytes());
  } else {
    transfer(clEnqueueWriteBufferRect, clEnqueueReadBufferRect, origin.data(), origin.data(),
             byte_region(layout.shape).data(), layout.stride, 0, host.stride, 0);
  }
}

void ClDevice::fill(Memory& memory, std::byte value) {
  const Layout& layout = memory.layout();
  alignas(4) const std::array<std::byte, 4> word{value, value, value, value};
  if (layout.storage == Storage::buffer) {
    const std::size_t unit = layout.bytes() % word.size() == 0 ? word.size() : 1;
    check_cl(clEnqueueFillBuffer(queue(), cl_handle(memory), word.data(), unit, 0, layout.bytes(), 0, nullptr,
                                 nullptr),
             "clEnqueueFillBuffer");
    return;
  }

  // An image is filled with a colour: floats, unless its samples are plain integers.
  const PixelFormat format = layout.shape.format;
  const double sample = sample_at({word.data(), {{1, 1}, {format.type, 1}}}, 0, 0);
  const auto fill_with = [&](auto channel) {
    const std::array colour{channel, channel, channel, channel};
    check_cl(clEnqueueFillImage(queue(), cl_handle(memory), colour.data(), origin.data(),
                                pixel_region(layout.shape).data(), 0, nullptr, nullptr),
             "clEnqueueFillImage");
  };
  if (format.is_float() || format.is_unorm()) {
    fill_with(static_cast<cl_float>(sample / full_scale(format)));
  } else {
    fill_with(static_cast<cl_uint>(static_cast<std::int64_t>(sample)));
  }
}

}  // namespace crosspass
