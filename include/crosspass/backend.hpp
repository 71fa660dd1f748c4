#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "crosspass/image.hpp"

// The names that users choose between, and what a device says about itself.
namespace crosspass {

enum class Api { opencl, opengl };

enum class Backend { opencl, gl_compute, gl_fragment };
inline constexpr Backend all_backends[] = {Backend::opencl, Backend::gl_compute, Backend::gl_fragment};

constexpr Api api_of(Backend backend) { return backend == Backend::opencl ? Api::opencl : Api::opengl; }

/// Where data starts or ends.
enum class Place { host, gl_texture, gl_buffer, cl_image, cl_buffer };

/// The ways of handing data between OpenGL and OpenCL, and of ordering the two.
enum class RouteKind { host_copy, host_mapped, gl_sharing, external_memory };
enum class SyncMode { finish, implicit, events, semaphores };

/// All that a planner may know about a device.
struct Limits {
  int group_invocations = 1;
  Size group{1, 1};
  Size grid{1, 1};
  std::size_t shared_bytes = 0;
  std::size_t buffer_bytes = 0;
  int image_side = 0;       ///< 0 if the device has no images.
  int compute_units = 1;    ///< An estimate where the API does not tell.
  int warp_size = 0;        ///< Invocations that run in lockstep; 0 if unknown.
  int loop_iterations = 0;  ///< An invocation's loops silently end after this many in all; 0 if never.
  bool is_cpu = false;
  bool garbles_r16f_images = false;  ///< Copies to and from them are right, and kernels are not.
  bool has_ptx_mma = false;          ///< Kernels may use PTX's 8-bit `mma.sync` through inline assembly.
};

/// In rising order of preference.
enum class DeviceKind { software, integrated, discrete };

struct DeviceInfo {
  Api api = Api::opencl;
  std::string name;
  std::string vendor;
  std::string driver;   ///< Its version.
  std::string context;  ///< The CL platform's name; "egl", "glfw" or "borrowed" for GL.
  std::string uuid;     ///< In hexadecimal; empty if the driver has none.
  DeviceKind kind = DeviceKind::software;
  Limits limits;
};

/// Whether two devices, usually one of each API, are the same processor.
bool same_hardware(const DeviceInfo& a, const DeviceInfo& b);

std::string to_string(Api api);
std::string to_string(Backend backend);
std::string to_string(Place place);
std::string to_string(RouteKind route);
std::string to_string(SyncMode mode);
std::string to_string(DeviceKind kind);

/// These ignore case, and throw `bad_input` with the nearest name.
Backend parse_backend(std::string_view text);
Place parse_place(std::string_view text);
RouteKind parse_route(std::string_view text);
SyncMode parse_sync_mode(std::string_view text);

}  // namespace crosspass
