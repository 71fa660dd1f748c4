// CL wraps a GL buffer that stays mapped in host memory. GL holds it while CL has it mapped.
#include "backends/interop/routes.hpp"
#include "core/arithmetic.hpp"
#include "core/plan_check.hpp"

namespace crosspass {
namespace {

class Mapped final : public SharedMemory {
 public:
  Mapped(GlDevice& gl, ClDevice& cl, const Layout& layout, Flow flow) : gl_(gl), cl_(cl), flow_(flow) {
    check_layout(layout, gl.info().limits);
    check_layout(layout, cl.info().limits);
    const std::size_t bytes = round_up(layout.bytes(), 16);
    MappedGlBuffer buffer = make_mapped_gl_buffer(gl.gl(), bytes);
    in_host_ = std::make_unique<GlMemory>(gl, layout, std::move(buffer.object));
    // A discrete GPU's shaders would reach host memory over the bus at every access.
    if (gl.info().kind == DeviceKind::discrete) in_gpu_ = gl.allocate(layout);
    wrapper_ = std::make_unique<ClMemory>(
        cl, layout,
        ClMemHandle(cl_create("clCreateBuffer", clCreateBuffer, cl.context(),
                              CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, buffer.data)));
    map();
  }

  ~Mapped() override {
    if (mapping_ != nullptr)
      clEnqueueUnmapMemObject(cl_.queue(), wrapper_->handle(), mapping_, 0, nullptr, nullptr);
    clFinish(cl_.queue());
  }

  Memory& gl() override { return in_gpu_ ? *in_gpu_ : *in_host_; }
  Memory& cl() override { return *wrapper_; }

  void stage_out() {
    if (in_gpu_ && flow_ != Flow::to_gl) gl_.copy(*in_gpu_, *in_host_);
    const Touch touch{&in_host_->history(), Barrier::client_mapped_buffer};
    gl_.synchronize({&touch, 1});
  }

  void stage_in() {
    if (in_gpu_ && flow_ != Flow::to_cl) gl_.copy(*in_host_, *in_gpu_);
  }

  /// The flags tell the driver which of its two copies, on mapping and on unmapping, it may skip.
  void map() {
    const cl_map_flags flags = flow_ == Flow::to_cl   ? CL_MAP_WRITE_INVALIDATE_REGION
                               : flow_ == Flow::to_gl ? CL_MAP_READ
                                                      : CL_MAP_READ | CL_MAP_WRITE;
    mapping_ = cl_create("clEnqueueMapBuffer", clEnqueueMapBuffer, cl_.queue(), wrapper_->handle(), CL_TRUE,
                         flags, 0U, wrapper_->layout().bytes(), 0U, nullptr, nullptr);
  }

  void unmap() {
    if (mapping_ == nullptr) return;
    check_cl(clEnqueueUnmapMemObject(cl_.queue(), wrapper_->handle(), mapping_, 0, nullptr, nullptr),
             "clEnqueueUnmapMemObject");
    mapping_ = nullptr;
  }

 private:
  GlDevice& gl_;
  ClDevice& cl_;
  Flow flow_;
  std::unique_ptr<GlMemory> in_host_;
  std::unique_ptr<Memory> in_gpu_;
  std::unique_ptr<ClMemory> wrapper_;  ///< Declared last, so that CL lets go before GL frees.
  void* mapping_ = nullptr;
};

class HostMappedRoute final : public RouteBase<Mapped> {
 public:
  using RouteBase::RouteBase;

  [[nodiscard]] bool shares_images() const override { return false; }

  std::unique_ptr<SharedMemory> allocate(const Layout& layout, Flow flow) override {
    return std::make_unique<Mapped>(gl_device, cl_device, layout, flow);
  }

  void hand_to_cl(std::span<SharedMemory* const> objects) override {
    each("GL copy", objects, &Mapped::stage_out);
    step("GL wait", [&] { gl_device.finish(); });
    each("acquire", objects, &Mapped::unmap);
  }

  void hand_to_gl(std::span<SharedMemory* const> objects) override {
    each("release", objects, &Mapped::map);
    each("GL copy", objects, &Mapped::stage_in);
  }

 private:
  void each(std::string_view name, std::span<SharedMemory* const> objects, void (Mapped::*action)()) {
    step(name, [&] {
      for (SharedMemory* object : objects) (own(object).*action)();
    });
  }
};

}  // namespace

std::unique_ptr<Route> make_host_mapped_route(GlDevice& gl, ClDevice& cl) {
  return std::make_unique<HostMappedRoute>(gl, cl, RouteKind::host_mapped, SyncMode::finish);
}

}  // namespace crosspass
