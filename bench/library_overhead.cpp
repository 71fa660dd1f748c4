// The CPU time that a run through the library adds to the same raw GL or CL calls, and the time of a warm
// `select` and of a host-to-host blur.
#include <fmt/core.h>

#include "backends/machine.hpp"
#include "backends/opencl/cl_device.hpp"
#include "backends/opengl/gl_device.hpp"
#include "crosspass/crosspass.hpp"
#include "harness/measure/sampler.hpp"
#include "library/selector.hpp"

namespace crosspass {
namespace {

constexpr Shape tiny{{8, 8}, formats::rgba8};

Source source_of(const std::string& text) {
  return load_source("kernel", [&](const std::string&) { return text; });
}

const Source& kernel_for(Backend backend) {
  static const Source sources[] = {
      source_of("kernel void f(global const uint* a, global uint* b) { int i = get_global_id(1) * 8 + "
                "get_global_id(0); b[i] = a[i]; }"),
      source_of("#version 430\nlayout(local_size_x = 8, local_size_y = 8) in; uniform sampler2D a; "
                "layout(rgba8) writeonly uniform image2D b;\n"
                "void main() { ivec2 p = ivec2(gl_GlobalInvocationID.xy); imageStore(b, p, texelFetch(a, p, "
                "0)); }")};
  return sources[static_cast<std::size_t>(backend)];
}

Workload tiny_copy() {
  const auto plan = [](const Target& target, const Settings&) {
    const bool cl = target.backend == Backend::opencl;
    const Layout layout{cl ? Storage::buffer : Storage::image, tiny};
    const Kernel kernel{kernel_for(target.backend),
                        {},
                        {{"a", "input", cl ? Access::storage : Access::sampled},
                         {"b", "output", cl ? Access::storage : Access::image, Use::write}}};
    return Plan{{{"input", Role::input, layout}, {"output", Role::output, layout}},
                {{"copy", Dispatch{kernel, {}, tiny.size, {1, 1}}}}};
  };
  return {.name = "tiny",
          .variants = {{.name = "copy", .backends = {Backend::opencl, Backend::gl_compute}, .plan = plan}}};
}

/// The time in the calls alone: short batches, so that no queue fills up, with the wait left out.
void compare_calls(const std::string& name, Device& device, const std::function<void()>& raw,
                   const std::function<void()>& library) {
  constexpr int batch = 50;
  std::array<std::vector<double>, 2> times;
  for (int round = 0; round < 400; ++round) {
    const std::function<void()>& call = round % 2 == 0 ? raw : library;
    times[round % 2].push_back(time_once([&] {
                                 for (int i = 0; i < batch; ++i) call();
                               }) /
                               batch);
    device.finish();
  }
  fmt::print("{}: raw calls {}, library {}, added {:.2f} µs\n", name, format_time(median(times[0])),
             format_time(median(times[1])), median(times[1]) - median(times[0]));
}

void measure_gl(GlDevice& device, Session& session) {
  const auto from = device.allocate({Storage::image, tiny});
  const auto to = device.allocate({Storage::image, tiny});
  const GlTexture a{gl_memory(*from).name()};
  const GlTexture b{gl_memory(*to).name()};
  const GLuint program =
      device.program(std::array{GlShaderSource{GL_COMPUTE_SHADER, kernel_for(Backend::gl_compute)}}).name();
  Job job = session.prepare(tiny_copy(), {.size = tiny.size,
                                          .input_on = Place::gl_texture,
                                          .output_on = Place::gl_texture,
                                          .next_use = NextUse::sampler});
  const auto raw = [&, &gl = device.gl()] {
    gl.UseProgram(program);
    gl.BindTextureUnit(0, a.name);
    gl.BindImageTexture(0, b.name, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    gl.MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    gl.DispatchCompute(1, 1, 1);
    gl.MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
  };
  compare_calls("GL compute", device, raw, [&] { job.run(a, b); });
}

void measure_cl(ClDevice& device, Session& session) {
  const auto from = device.allocate({Storage::buffer, tiny});
  const auto to = device.allocate({Storage::buffer, tiny});
  const std::array buffers{cl_handle(*from), cl_handle(*to)};
  const ClKernelHandle kernel(
      cl_create("clCreateKernel", clCreateKernel, device.program(kernel_for(Backend::opencl), {}), "f"));
  Job job = session.prepare(tiny_copy(),
                            {.size = tiny.size, .input_on = Place::cl_buffer, .output_on = Place::cl_buffer});
  const auto raw = [&] {
    const std::size_t size[] = {8, 8};
    for (cl_uint i = 0; i < 2; ++i)
      clSetKernelArg(kernel.get(), i, sizeof(cl_mem), static_cast<const void*>(&buffers[i]));
    clEnqueueNDRangeKernel(device.queue(), kernel.get(), 2, nullptr, size, size, 0, nullptr, nullptr);
  };
  compare_calls("OpenCL", device, raw, [&] { job.run(ClMem{buffers[0]}, ClMem{buffers[1]}); });
}

void measure_host_to_host(Device& device, Session& session) {
  const Shape shape{{3840, 2160}, formats::rgba8};
  Job job = session.prepare(blur_workload(), {.size = shape.size, .backend = Backend::opencl});
  Image pageable(job.pinned_input());
  const auto pinned = device.allocate({Storage::host, shape});
  const auto buffer = device.allocate({Storage::buffer, shape});
  Monitor monitor;
  const auto time = [&](const std::function<void()>& work) {
    const Subject subject{"", work, [&] { device.finish(); }};
    return format_time(sample({&subject, 1}, {.batch_time = {}}, monitor)[0].median_time());
  };
  fmt::print("4K blur, host to host: pinned {}, pageable {}; two pinned transfers alone {}\n",
             time([&] { job.run(job.pinned_input(), job.pinned_output()); }),
             time([&] { job.run(pageable.view(), pageable.view()); }),
             time([&] { device.copy(*pinned, *buffer), device.copy(*buffer, *pinned); }));
}

}  // namespace
}  // namespace crosspass

int main() try {
  using namespace crosspass;
  const Machine application({});
  Session session({.cl_queue = application.cl().queue()});
  fmt::print("{}\n", session.device(Api::opencl)->name);
  measure_gl(application.gl(), session);
  measure_cl(application.cl(), session);

  const Workload blur = blur_workload();
  const Request request{.size = {2560, 1440}, .input_on = Place::gl_texture, .output_on = Place::gl_texture};
  const double first = time_once([&] { session.select(blur, request); });
  const double warm = time_once([&] {
                        for (int i = 0; i < 1000; ++i) session.select(blur, request);
                      }) /
                      1000;
  fmt::print("select: first {}, warm {}\n", format_time(first), format_time(warm));
  measure_host_to_host(application.cl(), session);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "library_overhead: %s\n", error.what());
  return 1;
}
