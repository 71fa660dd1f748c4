// One Vulkan allocation, imported by both APIs as a buffer.
#include <dlfcn.h>

#include "backends/interop/routes.hpp"
#include "backends/interop/vulkan_exporter.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/plan_check.hpp"

namespace crosspass {
namespace {

cl_properties as_property(cl_device_id device) { return reinterpret_cast<std::uintptr_t>(device); }

class Imported final : public SharedMemory {
 public:
  Imported(GlDevice& gl, ClDevice& cl, VulkanExporter& exporter, const Layout& layout)
      : gl_(gl), cl_(cl), allocation_(exporter.allocate(round_up(layout.bytes(), 16))) {
    const std::size_t bytes = round_up(layout.bytes(), 16);
    // An older ICD loader lacks this, and must still be able to start the program.
    const auto create = reinterpret_cast<decltype(&clCreateBufferWithProperties)>(
        dlsym(RTLD_DEFAULT, "clCreateBufferWithProperties"));
    if (create == nullptr) unsupported("the OpenCL ICD loader is older than 3.0");
    allocation_->export_to([&](int descriptor) {
      const cl_mem_properties properties[] = {CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR,
                                              static_cast<cl_mem_properties>(descriptor),
                                              CL_DEVICE_HANDLE_LIST_KHR,
                                              as_property(cl.id()),
                                              CL_DEVICE_HANDLE_LIST_END_KHR,
                                              0};
      on_cl_ = std::make_unique<ClMemory>(
          cl, layout,
          ClMemHandle(cl_create("clCreateBufferWithProperties", create, cl.context(), &properties[0],
                                CL_MEM_READ_WRITE, bytes, nullptr)));
    });

    const Gl& api = gl.gl();
    GlObject buffer(api, GlObject::Kind::buffer);
    allocation_->export_to([&](int descriptor) {
      api.CreateMemoryObjectsEXT(1, &memory_object_);
      api.ImportMemoryFdEXT(memory_object_, allocation_->bytes(), GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor);
    });
    api.NamedBufferStorageMemEXT(buffer.name(), static_cast<GLsizeiptr>(bytes), memory_object_, 0);
    on_gl_ = std::make_unique<GlMemory>(gl, layout, std::move(buffer));
  }

  ~Imported() override {
    clFinish(cl_.queue());
    gl_.gl().Finish();
    on_gl_.reset();
    gl_.gl().DeleteMemoryObjectsEXT(1, &memory_object_);
  }

  Memory& gl() override { return *on_gl_; }
  Memory& cl() override { return *on_cl_; }

 private:
  GlDevice& gl_;
  ClDevice& cl_;
  std::unique_ptr<VulkanExporter::Object> allocation_;
  GLuint memory_object_ = 0;
  std::unique_ptr<Memory> on_gl_;
  std::unique_ptr<Memory> on_cl_;
};

/// A binary semaphore that one API signals and the other waits for.
class Semaphore : Immovable {
 public:
  Semaphore(GlDevice& gl, ClDevice& cl, VulkanExporter& exporter)
      : gl_(gl.gl()),
        cl_(cl),
        wait_(cl_function<clEnqueueWaitSemaphoresKHR_fn>(cl.platform(), "clEnqueueWaitSemaphoresKHR")),
        signal_(cl_function<clEnqueueSignalSemaphoresKHR_fn>(cl.platform(), "clEnqueueSignalSemaphoresKHR")),
        release_(cl_function<clReleaseSemaphoreKHR_fn>(cl.platform(), "clReleaseSemaphoreKHR")),
        object_(exporter.make_semaphore()) {
    const auto create = cl_function<clCreateSemaphoreWithPropertiesKHR_fn>(
        cl.platform(), "clCreateSemaphoreWithPropertiesKHR");
    // Provisional versions of the extension used the device list of memory objects. One device needs none.
    object_->export_to([&](int descriptor) {
      const cl_semaphore_properties_khr properties[] = {
          CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR,
          static_cast<cl_semaphore_properties_khr>(descriptor), 0};
      on_cl_ = cl_create("clCreateSemaphoreWithPropertiesKHR", create, cl.context(), &properties[0]);
    });
    object_->export_to([&](int descriptor) {
      gl_.GenSemaphoresEXT(1, &on_gl_);
      gl_.ImportSemaphoreFdEXT(on_gl_, GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor);
    });
  }

  ~Semaphore() {
    clFinish(cl_.queue());
    gl_.Finish();
    gl_.DeleteSemaphoresEXT(1, &on_gl_);
    release_(on_cl_);
  }

  void signal_in_gl(std::span<const GLuint> buffers) const {
    gl_.SignalSemaphoreEXT(on_gl_, buffers.size(), buffers.data(), 0, nullptr, nullptr);
  }
  void wait_in_gl(std::span<const GLuint> buffers) const {
    gl_.WaitSemaphoreEXT(on_gl_, buffers.size(), buffers.data(), 0, nullptr, nullptr);
  }
  void signal_in_cl() const {
    check_cl(signal_(cl_.queue(), 1, &on_cl_, nullptr, 0, nullptr, nullptr), "clEnqueueSignalSemaphoresKHR");
  }
  void wait_in_cl() const {
    check_cl(wait_(cl_.queue(), 1, &on_cl_, nullptr, 0, nullptr, nullptr), "clEnqueueWaitSemaphoresKHR");
  }

 private:
  const Gl& gl_;
  ClDevice& cl_;
  clEnqueueWaitSemaphoresKHR_fn wait_;
  clEnqueueSignalSemaphoresKHR_fn signal_;
  clReleaseSemaphoreKHR_fn release_;
  std::unique_ptr<VulkanExporter::Object> object_;
  GLuint on_gl_ = 0;
  cl_semaphore_khr on_cl_ = nullptr;
};

class ExternalMemoryRoute final : public RouteBase<Imported> {
 public:
  ExternalMemoryRoute(GlDevice& gl, ClDevice& cl, SyncMode mode)
      : RouteBase(gl, cl, RouteKind::external_memory, mode),
        acquire_(cl_function<Handover>(cl.platform(), "clEnqueueAcquireExternalMemObjectsKHR")),
        release_(cl_function<Handover>(cl.platform(), "clEnqueueReleaseExternalMemObjectsKHR")),
        exporter_(gl.info().uuid) {
    if (mode != SyncMode::semaphores) return;
    gl_done_.emplace(gl, cl, exporter_);
    cl_done_.emplace(gl, cl, exporter_);
  }

  [[nodiscard]] bool shares_images() const override { return false; }

  std::unique_ptr<SharedMemory> allocate(const Layout& layout, Flow /*flow*/) override {
    check_layout(layout, gl_device.info().limits);
    check_layout(layout, cl_device.info().limits);
    return std::make_unique<Imported>(gl_device, cl_device, exporter_, layout);
  }

  void hand_to_cl(std::span<SharedMemory* const> objects) override {
    step("GL wait", [&] {
      gl_device.issue(all_barriers);  // No bit is defined for a CL consumer.
      if (!gl_done_) return gl_device.finish();
      gl_done_->signal_in_gl(gl_names(objects));
      gl_device.flush();
      gl_done_->wait_in_cl();
    });
    step("acquire", [&] { hand_over(acquire_, objects, "clEnqueueAcquireExternalMemObjectsKHR"); });
  }

  void hand_to_gl(std::span<SharedMemory* const> objects) override {
    step("release", [&] { hand_over(release_, objects, "clEnqueueReleaseExternalMemObjectsKHR"); });
    step("CL wait", [&] {
      if (!cl_done_) return cl_device.finish();
      cl_done_->signal_in_cl();
      cl_device.flush();
      cl_done_->wait_in_gl(gl_names(objects));
    });
  }

 private:
  using Handover = clEnqueueAcquireExternalMemObjectsKHR_fn;

  void hand_over(Handover call, std::span<SharedMemory* const> objects, std::string_view name) {
    const auto handles = cl_handles(objects);
    check_cl(call(cl_device.queue(), handles.size(), handles.data(), 0, nullptr, nullptr), name);
  }

  std::span<const GLuint> gl_names(std::span<SharedMemory* const> objects) {
    names_.clear();
    for (SharedMemory* object : objects) names_.push_back(gl_memory(object->gl()).name());
    return names_;
  }

  Handover acquire_;
  Handover release_;
  VulkanExporter exporter_;
  std::optional<Semaphore> gl_done_;
  std::optional<Semaphore> cl_done_;
  std::vector<GLuint> names_;
};

}  // namespace

std::unique_ptr<Route> make_external_memory_route(GlDevice& gl, ClDevice& cl, SyncMode mode) {
  require_same_hardware(gl, cl);
  const auto require = [](bool present, std::string_view api, std::string_view extension) {
    if (!present) unsupported("the {} driver lacks {}; it takes a recent GPU driver", api, extension);
  };
  const auto require_cl = [&](std::string_view extension) {
    require(has_cl_extension(cl.id(), extension), "OpenCL", extension);
  };
  require_cl("cl_khr_external_memory_opaque_fd");
  require(gl.gl().EXT_memory_object_fd != 0, "OpenGL", "GL_EXT_memory_object_fd");
  if (mode == SyncMode::semaphores) {
    require_cl("cl_khr_external_semaphore_opaque_fd");
    require(gl.gl().EXT_semaphore_fd != 0, "OpenGL", "GL_EXT_semaphore_fd");
  }
  return std::make_unique<ExternalMemoryRoute>(gl, cl, mode);
}

}  // namespace crosspass
