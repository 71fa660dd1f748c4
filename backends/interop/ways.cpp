#include "backends/interop/ways.hpp"

#include <algorithm>

#include "backends/interop/routes.hpp"
#include "core/fail.hpp"

namespace crosspass {
namespace {

std::unique_ptr<Route> make_route(const Way& way, GlDevice& gl, ClDevice& cl) {
  if (way.route == RouteKind::host_copy) return make_host_copy_route(gl, cl);
  if (way.route == RouteKind::host_mapped) return make_host_mapped_route(gl, cl);
  if (way.route == RouteKind::gl_sharing) return make_gl_sharing_route(gl, cl, way.sync_mode);
  return make_external_memory_route(gl, cl, way.sync_mode);
}

void prove(Route& route, Device& gl, Device& cl, Storage storage) {
  const Shape shape{{64, 16}, formats::rgba8};
  const std::unique_ptr<SharedMemory> shared = route.allocate({storage, shape}, Flow::both);
  SharedMemory* const objects[] = {shared.get()};

  const auto send = [&](Device& sender, Memory& memory, std::uint32_t seed) {
    Image known(shape);
    for (std::uint32_t& word : known.as<std::uint32_t>()) word = seed = seed * 1664525 + 1013904223;
    // Imported buffers take no uploads, so the data goes in by a copy on the device.
    const std::unique_ptr<Memory> staged = sender.allocate(memory.layout());
    sender.upload(known.view(), *staged);
    sender.copy(*staged, memory);
    return known;
  };
  const auto arrived = [](Device& receiver, Memory& memory, const Image& known) {
    const Image read = receiver.download(memory);
    return std::ranges::equal(read.as<std::uint32_t>(), known.as<std::uint32_t>());
  };

  const Image there = send(gl, shared->gl(), 1);
  route.hand_to_cl(objects);
  const bool reached_cl = arrived(cl, shared->cl(), there);
  const Image back = send(cl, shared->cl(), 2);
  route.hand_to_gl(objects);
  const bool reached_gl = arrived(gl, shared->gl(), back);
  gl.finish();
  if (!reached_cl || !reached_gl) {
    unsupported("the driver's calls succeed, but known data in {} does not reach {}",
                storage == Storage::image ? "a texture" : "a buffer", reached_cl ? "OpenGL" : "OpenCL");
  }
}

}  // namespace

std::string to_string(const Way& way) { return to_string(way.route) + "/" + to_string(way.sync_mode); }

std::unique_ptr<Route> open_way(const Way& way, GlDevice& gl, ClDevice& cl) {
  std::unique_ptr<Route> route = make_route(way, gl, cl);
  prove(*route, gl, cl, Storage::buffer);
  if (route->shares_images() && cl.info().limits.image_side != 0) prove(*route, gl, cl, Storage::image);
  return route;
}

}  // namespace crosspass
