// A program of its own, because it replaces operator new.
#include <cstdlib>

#include "backends/opengl/gl_device.hpp"
#include "tests/support/devices.hpp"

extern "C" char etext;  // The end of this program's code. Libraries are mapped above it.

namespace {

thread_local int* own_allocations = nullptr;

/// Drivers allocate as they please, so only calls from this program count.
bool is_in_this_program(void* address) { return std::less<>()(address, static_cast<void*>(&etext)); }

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (own_allocations != nullptr && is_in_this_program(__builtin_return_address(0))) ++*own_allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
// AddressSanitizer has a version of its own of every form that is left out.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(bytes); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace crosspass {
namespace {

int allocations_in(const std::function<void()>& work) {
  int count = 0;
  own_allocations = &count;
  work();
  own_allocations = nullptr;
  return count;
}

using Allocation = DeviceTest;

TEST_F(Allocation, ARunAllocatesNothing) {
  const Shape shape{{67, 45}, formats::rgba8};
  const auto from = machine().gl().allocate({Storage::image, shape});
  const auto to = machine().gl().allocate({Storage::buffer, shape});
  Session session({.use_tuning = false});
  for (const Backend backend : all_backends) {
    std::optional<Job> job;
    const Request request{.size = shape.size,
                          .parameters = {{"taps", "3"}},
                          .input_on = Place::gl_texture,
                          .output_on = Place::gl_buffer,
                          .backend = backend};
    EXPECT_GT(allocations_in([&] { job = session.prepare(blur_workload(), request); }), 0);
    EXPECT_EQ(allocations_in(
                  [&] { job->run(GlTexture{gl_memory(*from).name()}, GlBuffer{gl_memory(*to).name()}); }),
              0)
        << to_string(backend);
  }
}

}  // namespace
}  // namespace crosspass
