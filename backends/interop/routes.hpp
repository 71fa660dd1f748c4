#pragma once

#include <vector>

#include "backends/opencl/cl_device.hpp"
#include "backends/opengl/gl_device.hpp"
#include "core/route.hpp"

// Each maker throws `unsupported`, saying what would make the route work. None has moved data yet.
namespace crosspass {

std::unique_ptr<Route> make_host_copy_route(GlDevice& gl, ClDevice& cl);
std::unique_ptr<Route> make_host_mapped_route(GlDevice& gl, ClDevice& cl);
std::unique_ptr<Route> make_gl_sharing_route(GlDevice& gl, ClDevice& cl, SyncMode mode);
std::unique_ptr<Route> make_external_memory_route(GlDevice& gl, ClDevice& cl, SyncMode mode);

/// What a CL context on `device` must be made with to share with the current GL context. Throws
/// `unsupported` if the driver does not pair them.
std::vector<cl_context_properties> gl_sharing_properties(cl_platform_id platform, cl_device_id device);

/// Throws `unsupported`, naming both devices, if they are not the same processor.
void require_same_hardware(const Device& gl, const Device& cl);

/// Looks up an OpenCL extension's function, or throws `unsupported`.
void* find_cl_function(cl_platform_id platform, const char* name);

template <class Function>
Function cl_function(cl_platform_id platform, const char* name) {
  return reinterpret_cast<Function>(find_cl_function(platform, name));
}

/// What the routes have in common. `Shared` is the route's own kind of `SharedMemory`.
template <class Shared>
class RouteBase : public Route {
 public:
  RouteBase(GlDevice& gl, ClDevice& cl, RouteKind kind, SyncMode mode)
      : gl_device(gl), cl_device(cl), kind_(kind), mode_(mode) {}

  [[nodiscard]] RouteKind kind() const final { return kind_; }
  [[nodiscard]] SyncMode sync_mode() const final { return mode_; }

 protected:
  static Shared& own(SharedMemory* object) { return static_cast<Shared&>(*object); }

  /// The objects' CL handles. The list is reused, so that a handover allocates nothing.
  std::span<const cl_mem> cl_handles(std::span<SharedMemory* const> objects) {
    handles_.clear();
    for (SharedMemory* object : objects) handles_.push_back(cl_handle(object->cl()));
    return handles_;
  }

  GlDevice& gl_device;
  ClDevice& cl_device;

 private:
  RouteKind kind_;
  SyncMode mode_;
  std::vector<cl_mem> handles_;
};

}  // namespace crosspass
