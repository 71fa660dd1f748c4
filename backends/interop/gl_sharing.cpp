// cl_khr_gl_sharing: CL acquires GL's own objects.
#include <CL/cl_gl.h>
#include <CL/cl_icd.h>

#include <algorithm>

#include "backends/interop/routes.hpp"
#include "core/fail.hpp"

namespace crosspass {
namespace {

class Acquirable final : public SharedMemory {
 public:
  Acquirable(GlDevice& gl, ClDevice& cl, const Layout& layout) : cl_(cl), on_gl_(gl.allocate(layout)) {
    gl.finish();  // The object must have its storage before CL looks at it.
    const GLuint name = gl_memory(*on_gl_).name();
    ClMemHandle handle(
        layout.storage == Storage::image
            ? cl_create("clCreateFromGLTexture", clCreateFromGLTexture, cl.context(), CL_MEM_READ_WRITE,
                        GL_TEXTURE_2D, 0, name)
            : cl_create("clCreateFromGLBuffer", clCreateFromGLBuffer, cl.context(), CL_MEM_READ_WRITE, name));
    // RGBA8 may arrive as BGRA, which kernels would not notice but copies would.
    if (layout.storage == Storage::image &&
        from_cl_format(cl_query<cl_image_format>(clGetImageInfo, handle.get(), CL_IMAGE_FORMAT)) !=
            layout.shape.format) {
      unsupported("OpenCL sees a shared {} texture in another format", to_string(layout.shape.format));
    }
    on_cl_ = std::make_unique<ClMemory>(cl, layout, std::move(handle));
  }

  ~Acquirable() override { clFinish(cl_.queue()); }

  Memory& gl() override { return *on_gl_; }
  Memory& cl() override { return *on_cl_; }

 private:
  ClDevice& cl_;
  std::unique_ptr<Memory> on_gl_;
  std::unique_ptr<Memory> on_cl_;  ///< Declared last, so that CL lets go before GL frees.
};

class GlSharingRoute final : public RouteBase<Acquirable> {
 public:
  GlSharingRoute(GlDevice& gl, ClDevice& cl, SyncMode mode)
      : RouteBase(gl, cl, RouteKind::gl_sharing, mode), gl_done_(gl.gl()), cl_done_(gl.gl()) {
    if (mode != SyncMode::finish && !has_cl_extension(cl.id(), "cl_khr_gl_event")) {
      unsupported("the OpenCL driver lacks cl_khr_gl_event, so only 'finish' is guaranteed");
    }
    if (mode == SyncMode::events) {
      if (gl.gl().ARB_cl_event == 0) unsupported("the OpenGL driver lacks GL_ARB_cl_event");
      event_from_sync_ = cl_function<EventFromSync>(cl.platform(), "clCreateEventFromGLsyncKHR");
    }
    try {
      const Acquirable texture(gl, cl, {Storage::image, {{4, 4}, formats::rgba8}});
    } catch (const Error&) {
      shares_images_ = false;
    }
  }

  [[nodiscard]] bool shares_images() const override { return shares_images_; }

  std::unique_ptr<SharedMemory> allocate(const Layout& layout, Flow /*flow*/) override {
    return std::make_unique<Acquirable>(gl_device, cl_device, layout);
  }

  void hand_to_cl(std::span<SharedMemory* const> objects) override {
    const Gl& gl = gl_device.gl();
    ClEventHandle gl_event;
    step("GL wait", [&] {
      gl_device.issue(all_barriers);  // No bit is defined for a CL consumer.
      if (sync_mode() == SyncMode::finish) gl_device.finish();
      if (sync_mode() == SyncMode::events) {
        gl_done_.reset(gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
        gl_device.flush();
        gl_event.reset(
            cl_create("clCreateEventFromGLsyncKHR", event_from_sync_, cl_device.context(), gl_done_.get()));
      }
    });
    step("acquire", [&] {
      const auto handles = cl_handles(objects);
      cl_event wait = gl_event.get();
      check_cl(clEnqueueAcquireGLObjects(cl_device.queue(), handles.size(), handles.data(),
                                         wait != nullptr ? 1 : 0, wait != nullptr ? &wait : nullptr, nullptr),
               "clEnqueueAcquireGLObjects");
    });
  }

  void hand_to_gl(std::span<SharedMemory* const> objects) override {
    const Gl& gl = gl_device.gl();
    cl_event released = nullptr;
    step("release", [&] {
      const auto handles = cl_handles(objects);
      check_cl(clEnqueueReleaseGLObjects(cl_device.queue(), handles.size(), handles.data(), 0, nullptr,
                                         sync_mode() == SyncMode::events ? &released : nullptr),
               "clEnqueueReleaseGLObjects");
    });
    const ClEventHandle owned(released);
    step("CL wait", [&] {
      if (sync_mode() == SyncMode::finish) return cl_device.finish();
      cl_device.flush();
      if (sync_mode() != SyncMode::events) return;
      cl_done_.reset(gl.CreateSyncFromCLeventARB(cl_device.context(), released, 0));
      if (cl_done_.get() == nullptr)
        fail(ErrorCode::driver, "glCreateSyncFromCLeventARB refused the release event");
      gl.WaitSync(cl_done_.get(), 0, GL_TIMEOUT_IGNORED);
    });
  }

 private:
  using EventFromSync = decltype(&clCreateEventFromGLsyncKHR);

  EventFromSync event_from_sync_ = nullptr;
  GlSync gl_done_;
  GlSync cl_done_;
  bool shares_images_ = true;
};

/// Null if the driver has none. The ICD loader hands out a function of its own even then, which jumps through
/// the driver's table unchecked; rusticl 22 leaves that entry null.
auto find_context_query(cl_platform_id platform) {
  const auto extensions = cl_query<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_EXTENSIONS);
  const bool lacks =
      extensions.contains("cl_khr_icd") &&
      (*reinterpret_cast<const cl_icd_dispatch* const*>(platform))->clGetGLContextInfoKHR == nullptr;
  return reinterpret_cast<decltype(&clGetGLContextInfoKHR)>(
      lacks ? nullptr : clGetExtensionFunctionAddressForPlatform(platform, "clGetGLContextInfoKHR"));
}

}  // namespace

std::vector<cl_context_properties> gl_sharing_properties(cl_platform_id platform, cl_device_id device) {
  const NativeContext native = current_native_context().value();
  const bool egl = native.system == NativeContext::System::egl;
  const auto property = [](auto* pointer) { return reinterpret_cast<cl_context_properties>(pointer); };
  const std::vector<cl_context_properties> properties{CL_GL_CONTEXT_KHR, property(native.context),
                                                      egl ? CL_EGL_DISPLAY_KHR : CL_GLX_DISPLAY_KHR,
                                                      property(native.display)};

  // The extension string is wrong in both directions, and some drivers that accept these properties end the
  // process at the first shared object. So the driver must name the device itself.
  const auto describe = find_context_query(platform);
  std::vector<cl_context_properties> query = properties;
  query.insert(query.end(), {CL_CONTEXT_PLATFORM, property(platform), 0});
  cl_device_id paired = nullptr;
  std::size_t bytes = 0;
  const cl_int status = describe == nullptr
                            ? CL_INVALID_OPERATION
                            : describe(query.data(), CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR,
                                       sizeof(cl_device_id), static_cast<void*>(&paired), &bytes);
  if (status == CL_SUCCESS && bytes != 0 && paired == device) return properties;

  if ((cl_query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) == 0 ||
      describe == nullptr) {
    unsupported(
        "the OpenCL driver does not offer cl_khr_gl_sharing; it takes a GPU vendor's drivers for both APIs");
  }
  unsupported("the OpenCL driver does not share with this {} context (clGetGLContextInfoKHR: {}); {}",
              egl ? "EGL" : "GLX", status == CL_SUCCESS ? "no device" : std::to_string(status),
              egl ? "it may need a GLX one: run with a display and --context glfw"
                  : "it may need an EGL one: try --context egl");
}

std::unique_ptr<Route> make_gl_sharing_route(GlDevice& gl, ClDevice& cl, SyncMode mode) {
  require_same_hardware(gl, cl);
  const std::vector<cl_context_properties> needed = gl_sharing_properties(cl.platform(), cl.id());
  const auto present =
      cl_query<std::vector<cl_context_properties>>(clGetContextInfo, cl.context(), CL_CONTEXT_PROPERTIES);
  if (std::ranges::search(present, std::span(needed).first(2)).empty()) {
    unsupported("the OpenCL context was not made with CL_GL_CONTEXT_KHR for this OpenGL context");
  }
  return std::make_unique<GlSharingRoute>(gl, cl, mode);
}

}  // namespace crosspass
