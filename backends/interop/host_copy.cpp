// Each API has its own copy, and the data goes through a staging buffer that GL has pinned.
#include "backends/interop/routes.hpp"

namespace crosspass {
namespace {

struct Copies final : SharedMemory {
  Memory& gl() override { return *on_gl; }
  Memory& cl() override { return *on_cl; }

  Flow flow = Flow::both;
  std::unique_ptr<Memory> on_gl;
  std::unique_ptr<Memory> on_cl;
  std::unique_ptr<Memory> staging;
};

class HostCopyRoute final : public RouteBase<Copies> {
 public:
  using RouteBase::RouteBase;

  [[nodiscard]] bool shares_images() const override { return true; }

  std::unique_ptr<SharedMemory> allocate(const Layout& layout, Flow flow) override {
    auto copies = std::make_unique<Copies>();
    copies->flow = flow;
    copies->on_gl = gl_device.allocate(layout);
    copies->on_cl = cl_device.allocate(layout);
    copies->staging = gl_device.allocate({Storage::host, layout.shape, layout.stride});
    return copies;
  }

  void hand_to_cl(std::span<SharedMemory* const> objects) override {
    step("GL copy",
         [&] { each(objects, Flow::to_cl, [&](Copies& it) { gl_device.copy(*it.on_gl, *it.staging); }); });
    // This also keeps CL from overwriting staging that GL has yet to read.
    step("GL wait", [&] { gl_device.finish(); });
    step("CL copy",
         [&] { each(objects, Flow::to_cl, [&](Copies& it) { cl_device.copy(*it.staging, *it.on_cl); }); });
  }

  void hand_to_gl(std::span<SharedMemory* const> objects) override {
    step("CL copy",
         [&] { each(objects, Flow::to_gl, [&](Copies& it) { cl_device.copy(*it.on_cl, *it.staging); }); });
    step("GL copy",
         [&] { each(objects, Flow::to_gl, [&](Copies& it) { gl_device.copy(*it.staging, *it.on_gl); }); });
  }

 private:
  template <class Visit>
  static void each(std::span<SharedMemory* const> objects, Flow flow, const Visit& visit) {
    for (SharedMemory* object : objects) {
      if (own(object).flow == flow || own(object).flow == Flow::both) visit(own(object));
    }
  }
};

}  // namespace

std::unique_ptr<Route> make_host_copy_route(GlDevice& gl, ClDevice& cl) {
  return std::make_unique<HostCopyRoute>(gl, cl, RouteKind::host_copy, SyncMode::finish);
}

}  // namespace crosspass
