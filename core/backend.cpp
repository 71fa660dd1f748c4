#include "crosspass/backend.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.hpp"

namespace crosspass {
namespace {

// Each list is in the order of its enum.
const std::array<std::string, 2> api_names{"OpenCL", "OpenGL"};
const std::array<std::string, 3> backend_names{"opencl", "gl-compute", "gl-fragment"};
const std::array<std::string, 5> place_names{"host", "gl-texture", "gl-buffer", "cl-image", "cl-buffer"};
const std::array<std::string, 4> route_names{"host-copy", "host-mapped", "gl-sharing", "external-memory"};
const std::array<std::string, 4> sync_mode_names{"finish", "implicit", "events", "semaphores"};
const std::array<std::string, 3> kind_names{"software", "integrated GPU", "discrete GPU"};

}  // namespace

bool same_hardware(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.kind == DeviceKind::software || b.kind == DeviceKind::software) return a.kind == b.kind;
  if (!a.uuid.empty() && !b.uuid.empty()) return a.uuid == b.uuid;
  // GL names tend to wrap CL names: "NVIDIA H200/PCIe/SSE2", "Mesa Intel(R) UHD Graphics 630 (CFL GT2)".
  return a.name.contains(b.name) || b.name.contains(a.name);
}

std::string to_string(Api api) { return api_names.at(std::to_underlying(api)); }
std::string to_string(Backend backend) { return backend_names.at(std::to_underlying(backend)); }
std::string to_string(Place place) { return place_names.at(std::to_underlying(place)); }
std::string to_string(RouteKind route) { return route_names.at(std::to_underlying(route)); }
std::string to_string(SyncMode mode) { return sync_mode_names.at(std::to_underlying(mode)); }
std::string to_string(DeviceKind kind) { return kind_names.at(std::to_underlying(kind)); }

Backend parse_backend(std::string_view text) {
  return static_cast<Backend>(choose_name(text, backend_names, "backend"));
}
Place parse_place(std::string_view text) {
  return static_cast<Place>(choose_name(text, place_names, "place"));
}
RouteKind parse_route(std::string_view text) {
  return static_cast<RouteKind>(choose_name(text, route_names, "route"));
}
SyncMode parse_sync_mode(std::string_view text) {
  return static_cast<SyncMode>(choose_name(text, sync_mode_names, "sync mode"));
}

}  // namespace crosspass
