#include "harness/sync/trip.hpp"

#include <bit>

namespace crosspass {
namespace {

/// As square as a power of two of bytes allows.
Layout layout_of(Storage storage, std::size_t bytes) {
  const int width = 1 << (std::bit_width(bytes / 4) / 2);
  return {storage, {{width, static_cast<int>(bytes / 4 / width)}, formats::rgba8}};
}

Storage shared_storage(const Route& route, const Device& cl, Storage wanted) {
  return route.shares_images() && cl.info().limits.image_side != 0 ? wanted : Storage::buffer;
}

std::unique_ptr<Memory> allocate_if(bool needed, Device& device, Storage storage, std::size_t bytes) {
  return needed ? device.allocate(layout_of(storage, bytes)) : nullptr;
}

}  // namespace

Trip::Trip(Device& gl, Device& cl, Route& route, Storage storage, std::size_t bytes, Relay::Work work)
    : gl_(gl),
      cl_(cl),
      route_(route),
      shared_(route.allocate(layout_of(shared_storage(route, cl, storage), bytes), Flow::both)),
      texture_(allocate_if(shared_storage(route, cl, storage) != storage, gl, Storage::image, bytes)),
      gl_work_(allocate_if(shared_storage(route, cl, storage) == Storage::image, gl, Storage::buffer, bytes)),
      cl_work_(allocate_if(gl_work_ != nullptr, cl, Storage::buffer, bytes)),
      on_gl_(gl, gl_work_ ? *gl_work_ : shared_->gl(), 0, work),
      on_cl_(cl, cl_work_ ? *cl_work_ : shared_->cl(), 1, work) {
  gl.fill(texture_ ? *texture_ : shared_->gl(), std::byte{0});
  finish();
}

void Trip::run() {
  SharedMemory* const objects[] = {shared_.get()};
  if (texture_) gl_.copy(*texture_, shared_->gl());
  if (gl_work_) gl_.copy(shared_->gl(), *gl_work_);
  on_gl_.run();
  if (gl_work_) gl_.copy(*gl_work_, shared_->gl());

  route_.hand_to_cl(objects);
  if (cl_work_) cl_.copy(shared_->cl(), *cl_work_);
  on_cl_.run();
  if (cl_work_) cl_.copy(*cl_work_, shared_->cl());
  route_.hand_to_gl(objects);

  if (texture_) gl_.copy(shared_->gl(), *texture_);
}

void Trip::finish() {
  cl_.finish();
  gl_.finish();
}

void stress(Device& gl, Device& cl, Route& route, Result& row) {
  // Each pass takes about a millisecond: far longer than it takes to enqueue the other API's.
  const bool on_cpu = gl.info().limits.is_cpu || cl.info().limits.is_cpu;
  const Relay::Work slow{on_cpu ? 1024 : 16384, on_cpu ? 500 : 200'000};
  for (const Storage storage : {Storage::buffer, Storage::image}) {
    Trip trip(gl, cl, route, storage, std::size_t{64} << 10, slow);
    for (int frame = 0; frame < stress_frames; ++frame) trip.run();
    trip.finish();
    trip.check(row);
  }
}

}  // namespace crosspass
