// The CPU time that a run through the library adds to the same raw GL or CL calls, and the time of a warm
// `select` and of a host-to-host blur.
#include <fmt/core.h>

#include <algorithm>

#include "backends/machine.hpp"
#include "backends/opencl/cl_device.hpp"
#include "backends/opengl/gl_device.hpp"
#include "crosspass/crosspass.hpp"
#include "harness/cli/table.hpp"
#include "harness/measure/sampler.hpp"
#include "library/selector.hpp"

namespace crosspass {
namespace {

constexpr Shape tiny{{8, 8}, formats::rgba8};

Source source_of(const std::string& text) {
  return load_source("kernel", [&](const std::string&) { return text; });
}

constexpr const char* cl_kernel = R"(
kernel void f(global const uint* a, global uint* b) {
  int i = get_global_id(1) * 8 + get_global_id(0);
  b[i] = a[i];
})";
constexpr const char* texture_shader = R"(#version 430
layout(local_size_x = 8, local_size_y = 8) in;
uniform sampler2D a;
layout(rgba8) writeonly uniform image2D b;
void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  imageStore(b, p, texelFetch(a, p, 0));
})";
constexpr const char* buffer_shader = R"(#version 430
layout(local_size_x = 8, local_size_y = 8) in;
layout(std430, binding = 0) readonly buffer a { uint from[]; };
layout(std430, binding = 1) writeonly buffer b { uint to[]; };
void main() { to[gl_LocalInvocationIndex] = from[gl_LocalInvocationIndex]; })";
constexpr const char* vertex_shader = R"(#version 430
void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); })";
constexpr const char* fragment_shader = R"(#version 430
uniform sampler2D a;
out vec4 b;
void main() { b = texelFetch(a, ivec2(gl_FragCoord.xy), 0); })";

/// A job whose one kernel copies `a` to `b`, which it reaches by `store`.
Job tiny_copy(Session& session, Backend backend, const char* text, Access store) {
  const bool in_buffers = store == Access::storage;
  const Layout layout{in_buffers ? Storage::buffer : Storage::image, tiny};
  const Kernel kernel{
      source_of(text),
      {},
      {{"a", "input", in_buffers ? Access::storage : Access::sampled}, {"b", "output", store, Use::write}}};
  const Pass pass = backend == Backend::gl_fragment
                        ? Pass{"copy", Draw{kernel, source_of(vertex_shader), tiny.size}}
                        : Pass{"copy", Dispatch{kernel, {}, tiny.size, {1, 1}}};
  const auto plan = [=](const Target&, const Settings&) {
    return Plan{{{"input", Role::input, layout}, {"output", Role::output, layout}}, {pass}};
  };
  const Place place = place_of(api_of(backend), layout.storage);
  return session.prepare(
      {.name = "tiny", .variants = {{.name = "copy", .backends = {backend}, .plan = plan}}},
      {.size = tiny.size,
       .input_on = place,
       .output_on = place,
       .next_use = in_buffers ? NextUse::storage_block : NextUse::sampler});
}

using Calls = std::function<void()>;

/// The time in the calls alone: short batches, so that no queue fills up, with the wait left out. The
/// library gives the application its bindings back, which raw calls do with `put_back`. Without that, they
/// bind only what is bound already, which a driver skips.
void compare_calls(Table& table, const std::string& name, Device& device, const Calls& raw,
                   const Calls& put_back, const Calls& library) {
  constexpr int batch = 50;
  constexpr int rounds = 1200;
  const std::array<Calls, 3> ways{raw, [&] { raw(), put_back(); }, library};
  std::array<std::vector<double>, ways.size()> times;
  std::array<std::size_t, ways.size()> order{0, 1, 2};
  for (int round = 0; round < rounds; ++round) {
    std::ranges::next_permutation(order);  // A batch feels what ran before it.
    for (const std::size_t way : order) {
      put_back();
      ways[way]();  // This one pays for the change of ways.
      const double time = time_once([&] {
        for (int i = 0; i < batch; ++i) ways[way]();
      });
      times[way].push_back(time / batch);
      device.finish();
    }
  }
  // Within each round, since a software driver's own time drifts by more than the library adds.
  std::vector<double> added(times[2].size());
  std::ranges::transform(times[2], times[1], added.begin(), std::minus());
  table.add({name, format_time(median(times[0])), format_time(median(times[1])),
             format_time(median(times[2])), fmt::format("{:.2f} µs", median(added))});
}

GLuint compute_program(GlDevice& device, const char* text) {
  return device.program(std::array{GlShaderSource{GL_COMPUTE_SHADER, source_of(text)}}).name();
}

void measure_gl_textures(Table& table, GlDevice& device, Session& session) {
  const Gl& gl = device.gl();
  const GlObject a = make_gl_texture(gl, tiny);
  const GlObject b = make_gl_texture(gl, tiny);
  const GlObject other = make_gl_texture(gl, tiny);
  const GLuint other_program = compute_program(device, buffer_shader);
  const auto run = [&](Job& job) { job.run(GlTexture{a.name()}, GlTexture{b.name()}); };

  const auto bind_to_compute = [&](GLuint program, const GlObject& from, const GlObject& to) {
    gl.UseProgram(program);
    gl.BindTextureUnit(0, from.name());
    gl.BindImageTexture(0, to.name(), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
  };
  const auto dispatch = [&, program = compute_program(device, texture_shader)] {
    bind_to_compute(program, a, b);
    gl.MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    gl.DispatchCompute(1, 1, 1);
    gl.MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
  };
  Job compute = tiny_copy(session, Backend::gl_compute, texture_shader, Access::image);
  compare_calls(
      table, "GL compute on textures", device, dispatch,
      [&] { bind_to_compute(other_program, other, other); }, [&] { run(compute); });

  const std::array shaders{GlShaderSource{GL_VERTEX_SHADER, source_of(vertex_shader)},
                           GlShaderSource{GL_FRAGMENT_SHADER, source_of(fragment_shader)}};
  struct Canvas {
    GlObject framebuffer, vertex_array;
    int side;
  };
  const Canvas canvas{{gl, GlObject::Kind::framebuffer}, {gl, GlObject::Kind::vertex_array}, tiny.size.width};
  const Canvas other_canvas{{gl, GlObject::Kind::framebuffer}, {gl, GlObject::Kind::vertex_array}, 4};
  gl.NamedFramebufferTexture(other_canvas.framebuffer.name(), GL_COLOR_ATTACHMENT0, other.name(), 0);
  const auto bind_to_draw = [&](GLuint program, const GlObject& from, const Canvas& to) {
    gl.UseProgram(program);
    gl.BindTextureUnit(0, from.name());
    gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, to.framebuffer.name());
    gl.BindVertexArray(to.vertex_array.name());
    gl.Viewport(0, 0, to.side, to.side);
  };
  const auto draw = [&, program = device.program(shaders).name()] {
    gl.NamedFramebufferTexture(canvas.framebuffer.name(), GL_COLOR_ATTACHMENT0, b.name(), 0);
    bind_to_draw(program, a, canvas);
    gl.MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT);
    gl.DrawArraysInstanced(GL_TRIANGLES, 0, 3, 1);
  };
  Job fragment = tiny_copy(session, Backend::gl_fragment, fragment_shader, Access::target);
  compare_calls(
      table, "GL fragment", device, draw, [&] { bind_to_draw(other_program, other, other_canvas); },
      [&] { run(fragment); });
}

void measure_gl_buffers(Table& table, GlDevice& device, Session& session) {
  const Gl& gl = device.gl();
  const GlObject a = make_gl_buffer(gl, tiny.bytes(), 0);
  const GlObject b = make_gl_buffer(gl, tiny.bytes(), 0);
  const GlObject other = make_gl_buffer(gl, tiny.bytes(), 0);
  const GLuint other_program = compute_program(device, texture_shader);
  const auto bind = [&](GLuint program, const GlObject& from, const GlObject& to) {
    gl.UseProgram(program);
    gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, from.name());
    gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, to.name());
  };
  const auto raw = [&, program = compute_program(device, buffer_shader)] {
    bind(program, a, b);
    gl.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    gl.DispatchCompute(1, 1, 1);
    gl.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
  };
  Job job = tiny_copy(session, Backend::gl_compute, buffer_shader, Access::storage);
  compare_calls(
      table, "GL compute on buffers", device, raw, [&] { bind(other_program, other, other); },
      [&] { job.run(GlBuffer{a.name()}, GlBuffer{b.name()}); });
}

void measure_cl(Table& table, ClDevice& device, Session& session) {
  const auto from = device.allocate({Storage::buffer, tiny});
  const auto to = device.allocate({Storage::buffer, tiny});
  const std::array buffers{cl_handle(*from), cl_handle(*to)};
  const ClKernelHandle kernel(
      cl_create("clCreateKernel", clCreateKernel, device.program(source_of(cl_kernel), {}), "f"));
  Job job = tiny_copy(session, Backend::opencl, cl_kernel, Access::storage);
  const auto raw = [&] {
    const std::size_t size[] = {8, 8};
    for (cl_uint i = 0; i < 2; ++i)
      clSetKernelArg(kernel.get(), i, sizeof(cl_mem), static_cast<const void*>(&buffers[i]));
    clEnqueueNDRangeKernel(device.queue(), kernel.get(), 2, nullptr, size, size, 0, nullptr, nullptr);
  };
  compare_calls(table, "OpenCL", device, raw, [] {}, [&] { job.run(ClMem{buffers[0]}, ClMem{buffers[1]}); });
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
  Table table({"", "raw calls", "with bindings put back", "library", "added"}, 1);
  measure_gl_textures(table, application.gl(), session);
  measure_gl_buffers(table, application.gl(), session);
  measure_cl(table, application.cl(), session);
  fmt::print("{}\n", table.text());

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
