#include "harness/sync/baselines.hpp"

#include <CL/cl_gl.h>

#include "backends/interop/routes.hpp"

namespace crosspass {
namespace {

struct Buffers final : SharedMemory {
  Memory& gl() override { return *on_gl; }
  Memory& cl() override { return *on_cl; }

  std::unique_ptr<Memory> on_gl;
  std::unique_ptr<Memory> on_cl;
  std::vector<std::byte> host;
};

class PageableBaseline final : public RouteBase<Buffers> {
 public:
  using RouteBase::RouteBase;

  [[nodiscard]] bool shares_images() const override { return false; }

  std::unique_ptr<SharedMemory> allocate(const Layout& layout, Flow /*flow*/) override {
    auto buffers = std::make_unique<Buffers>();
    buffers->on_gl = gl_device.allocate(layout);
    buffers->on_cl = cl_device.allocate(layout);
    buffers->host.resize(layout.bytes());
    return buffers;
  }

  void hand_to_cl(std::span<SharedMemory* const> objects) override {
    Buffers& it = own(objects[0]);
    gl_device.issue(bit(Barrier::buffer_update));
    gl_device.gl().GetNamedBufferSubData(gl_memory(it.gl()).name(), 0, std::ssize(it.host), it.host.data());
    check_cl(clEnqueueWriteBuffer(cl_device.queue(), cl_handle(it.cl()), CL_TRUE, 0, it.host.size(),
                                  it.host.data(), 0, nullptr, nullptr),
             "clEnqueueWriteBuffer");
  }

  void hand_to_gl(std::span<SharedMemory* const> objects) override {
    Buffers& it = own(objects[0]);
    check_cl(clEnqueueReadBuffer(cl_device.queue(), cl_handle(it.cl()), CL_TRUE, 0, it.host.size(),
                                 it.host.data(), 0, nullptr, nullptr),
             "clEnqueueReadBuffer");
    gl_device.gl().NamedBufferSubData(gl_memory(it.gl()).name(), 0, std::ssize(it.host), it.host.data());
  }
};

/// Like most hand-written code it checks no status; the trip's data shows whether it worked.
class SharingBaseline final : public RouteBase<SharedMemory> {
 public:
  SharingBaseline(Machine& machine, SyncMode mode)
      : RouteBase(machine.gl(), machine.cl(), RouteKind::gl_sharing, mode),
        allocator_(machine.route(Way{RouteKind::gl_sharing, mode})) {
    if (mode == SyncMode::events)
      event_from_sync_ =
          cl_function<decltype(event_from_sync_)>(cl_device.platform(), "clCreateEventFromGLsyncKHR");
  }

  [[nodiscard]] bool shares_images() const override { return false; }
  std::unique_ptr<SharedMemory> allocate(const Layout& layout, Flow flow) override {
    return allocator_.allocate(layout, flow);
  }

  void hand_to_cl(std::span<SharedMemory* const> objects) override {
    const Gl& gl = gl_device.gl();
    cl_mem buffer = cl_handle(objects[0]->cl());
    gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    if (sync_mode() == SyncMode::finish) gl.Finish();
    if (sync_mode() != SyncMode::events) {
      clEnqueueAcquireGLObjects(cl_device.queue(), 1, &buffer, 0, nullptr, nullptr);
      return;
    }
    GLsync fence = gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.Flush();
    cl_event event = event_from_sync_(cl_device.context(), fence, nullptr);
    clEnqueueAcquireGLObjects(cl_device.queue(), 1, &buffer, 1, &event, nullptr);
    clReleaseEvent(event);
    gl.DeleteSync(fence);
  }

  void hand_to_gl(std::span<SharedMemory* const> objects) override {
    const Gl& gl = gl_device.gl();
    cl_mem buffer = cl_handle(objects[0]->cl());
    cl_event event = nullptr;
    clEnqueueReleaseGLObjects(cl_device.queue(), 1, &buffer, 0, nullptr,
                              sync_mode() == SyncMode::events ? &event : nullptr);
    (sync_mode() == SyncMode::finish ? clFinish : clFlush)(cl_device.queue());
    if (event == nullptr) return;
    GLsync fence = gl.CreateSyncFromCLeventARB(cl_device.context(), event, 0);
    gl.WaitSync(fence, 0, GL_TIMEOUT_IGNORED);
    gl.DeleteSync(fence);
    clReleaseEvent(event);
  }

 private:
  Route& allocator_;
  decltype(&clCreateEventFromGLsyncKHR) event_from_sync_ = nullptr;
};

}  // namespace

std::unique_ptr<Route> make_pageable_baseline(Machine& machine) {
  return std::make_unique<PageableBaseline>(machine.gl(), machine.cl(), RouteKind::host_copy,
                                            SyncMode::finish);
}

std::unique_ptr<Route> make_sharing_baseline(Machine& machine, SyncMode mode) {
  return std::make_unique<SharingBaseline>(machine, mode);
}

}  // namespace crosspass
