#include "backends/opencl/cl_device.hpp"

#include <algorithm>
#include <utility>

#include "backends/opencl/cl_prepared.hpp"
#include "core/arithmetic.hpp"
#include "core/compilation.hpp"
#include "core/fail.hpp"

namespace crosspass {
namespace {

ClEventHandle enqueue_marker(cl_command_queue queue) {
  return cl_enqueue("clEnqueueMarkerWithWaitList", clEnqueueMarkerWithWaitList, queue, 0U, nullptr);
}

bool has_image_format(cl_context context, cl_image_format wanted) {
  const auto list = [&](std::span<cl_image_format> formats, cl_uint* count) {
    check_cl(clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, formats.size(),
                                        formats.data(), count),
             "clGetSupportedImageFormats");
  };
  cl_uint count = 0;
  list({}, &count);
  std::vector<cl_image_format> formats(count);
  list(formats, nullptr);
  return std::ranges::any_of(formats, [&](cl_image_format it) {
    return it.image_channel_order == wanted.image_channel_order &&
           it.image_channel_data_type == wanted.image_channel_data_type;
  });
}

/// It waits as it goes, since the bytes may be freed next.
class WrappedMemory final : public ClMemory {
 public:
  using ClMemory::ClMemory;
  ~WrappedMemory() override { clFinish(static_cast<ClDevice*>(device())->queue()); }
};

class PinnedMemory final : public ClMemory {
 public:
  PinnedMemory(ClDevice& device, const Layout& layout, ClMemHandle handle, void* mapped)
      : ClMemory(device, layout, std::move(handle), static_cast<std::byte*>(mapped)), device_(device) {}
  ~PinnedMemory() override {
    // Transfers know this memory only by its address, so nothing else keeps it alive for them.
    clEnqueueUnmapMemObject(device_.queue(), handle(), pixels().data, 0, nullptr, nullptr);
    clFinish(device_.queue());
  }

 private:
  ClDevice& device_;
};

class ClFence final : public Fence {
 public:
  explicit ClFence(ClDevice& device) : device_(device) {}

  void place() override {
    marker_ = enqueue_marker(device_.queue());
    device_.flush();
  }
  bool reached() override {
    if (!marker_) return true;
    const auto status = cl_query<cl_int>(clGetEventInfo, marker_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status < 0) throw_cl_error(status, "an OpenCL command");
    return status == CL_COMPLETE;
  }
  void wait() override {
    if (cl_event marker = marker_.get()) check_cl(clWaitForEvents(1, &marker), "clWaitForEvents");
  }

 private:
  ClDevice& device_;
  ClEventHandle marker_;
};

}  // namespace

ClDevice::ClDevice(const ClCandidate& candidate, std::span<const cl_context_properties> properties)
    : Device(candidate.info), platform_(candidate.platform), id_(candidate.id) {
  std::vector<cl_context_properties> list(properties.begin(), properties.end());
  list.insert(list.end(), {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_), 0});
  context_.reset(cl_create("clCreateContext", clCreateContext, list.data(), 1U, &id_, nullptr, nullptr));
  queue_.reset(cl_create("clCreateCommandQueue", clCreateCommandQueue, context(), id_, 0U));
}

ClDevice::ClDevice(cl_command_queue queue)
    : ClDevice(describe_cl_device(cl_query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)),
               queue) {}

ClDevice::ClDevice(const ClCandidate& candidate, cl_command_queue queue)
    : Device(candidate.info), platform_(candidate.platform), id_(candidate.id) {
  const auto properties =
      cl_query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    bad_input("the OpenCL queue must be in-order");

  auto* const context = cl_query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  check_cl(clRetainContext(context), "clRetainContext");
  context_.reset(context);
  check_cl(clRetainCommandQueue(queue), "clRetainCommandQueue");
  queue_.reset(queue);
}

ClDevice::~ClDevice() { clFinish(queue()); }

cl_program ClDevice::program(const Source& source, const Defines& defines) {
  const Source whole = with_defines(source, defines);
  if (const auto known = programs_.find(whole.text); known != programs_.end()) return known->second.get();

  const char* text = whole.text.c_str();
  ClProgramHandle program(
      cl_create("clCreateProgramWithSource", clCreateProgramWithSource, context(), 1U, &text, nullptr));
  // Arguments are bound by name. Without -w, some compilers print their warnings' count to stderr.
  const cl_int status = clBuildProgram(program.get(), 1, &id_, "-cl-kernel-arg-info -w", nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw compile_error(
        cl_query<std::string>(clGetProgramBuildInfo, program.get(), id_, CL_PROGRAM_BUILD_LOG), whole);
  }
  check_cl(status, "clBuildProgram");
  return (programs_[whole.text] = std::move(program)).get();
}

std::unique_ptr<Memory> ClDevice::allocate_checked(const Layout& layout) {
  if (layout.storage == Storage::image) {
    const cl_image_format format = to_cl_format(layout.shape.format);
    if (!has_image_format(context(), format))
      unsupported("this device has no {} images", to_string(layout.shape.format));
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE2D;
    description.image_width = layout.shape.size.width;
    description.image_height = layout.shape.size.height;
    return std::make_unique<ClMemory>(
        *this, layout,
        ClMemHandle(cl_create("clCreateImage", clCreateImage, context(), CL_MEM_READ_WRITE, &format,
                              &description, nullptr)));
  }

  const bool pinned = layout.storage == Storage::host;
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (pinned ? CL_MEM_ALLOC_HOST_PTR : 0);
  const std::size_t spare =
      pinned ? 0 : std::min(spare_rows_ * layout.stride, info().limits.buffer_bytes - layout.bytes());
  ClMemHandle buffer(cl_create("clCreateBuffer", clCreateBuffer, context(), flags,
                               round_up(layout.bytes() + spare, 16), nullptr));
  if (!pinned) return std::make_unique<ClMemory>(*this, layout, std::move(buffer));

  void* mapped = cl_create("clEnqueueMapBuffer", clEnqueueMapBuffer, queue(), buffer.get(), CL_TRUE,
                           CL_MAP_READ | CL_MAP_WRITE, 0U, layout.bytes(), 0U, nullptr, nullptr);
  return std::make_unique<PinnedMemory>(*this, layout, std::move(buffer), mapped);
}

std::unique_ptr<Memory> ClDevice::wrap(Image& image, const Layout& layout) {
  if (!info().limits.is_cpu || spare_rows_ != 0 || layout != Layout{Storage::buffer, image.shape()})
    return nullptr;
  return std::make_unique<WrappedMemory>(
      *this, layout,
      ClMemHandle(cl_create("clCreateBuffer", clCreateBuffer, context(),
                            CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, layout.bytes(),
                            static_cast<void*>(image.view().data))));
}

std::unique_ptr<Prepared> ClDevice::prepare_checked(const Plan& plan) { return prepare_for_cl(*this, plan); }

void ClDevice::flush() { check_cl(clFlush(queue()), "clFlush"); }

void ClDevice::finish() { check_cl(clFinish(queue()), "clFinish"); }

std::unique_ptr<Fence> ClDevice::make_fence() { return std::make_unique<ClFence>(*this); }

std::optional<Microseconds> ClDevice::time_on_device(const std::function<void()>& enqueue) {
  // Profiling may slow launches, so it has a queue of its own, which stands in for this call only.
  if (!profiling_queue_) {
    profiling_queue_.reset(
        cl_create("clCreateCommandQueue", clCreateCommandQueue, context(), id_, CL_QUEUE_PROFILING_ENABLE));
  }
  finish();
  const auto swap_back = [](ClDevice* device) {
    clFinish(device->queue());
    std::swap(device->queue_, device->profiling_queue_);
  };
  std::swap(queue_, profiling_queue_);
  const std::unique_ptr<ClDevice, decltype(swap_back)> restore(this);

  const ClEventHandle before = enqueue_marker(queue());
  enqueue();
  const ClEventHandle after = enqueue_marker(queue());
  finish();
  const auto start = cl_query<cl_ulong>(clGetEventProfilingInfo, before.get(), CL_PROFILING_COMMAND_END);
  const auto end = cl_query<cl_ulong>(clGetEventProfilingInfo, after.get(), CL_PROFILING_COMMAND_END);
  if (end <= start) return std::nullopt;
  return std::chrono::nanoseconds(end - start);
}

}  // namespace crosspass
