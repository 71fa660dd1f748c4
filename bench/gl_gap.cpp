// Why the same kernel can take longer in GL compute than in OpenCL: how many groups each API keeps on a
// compute unit, and what the kind of buffer costs.
#include <fmt/core.h>

#include <algorithm>

#include "backends/machine.hpp"
#include "backends/opengl/gl_device.hpp"
#include "harness/cli/table.hpp"
#include "harness/measure/sampler.hpp"
#include "harness/verify/comparison.hpp"
#include "harness/verify/fixture.hpp"
#include "library/selector.hpp"
#include "workloads/copy.hpp"

namespace crosspass {
namespace {

// Each group counts itself in, works on its tile for a while, and counts itself out.
constexpr const char* census_cl = R"(
kernel void census(global uint* Counts) {
  local uint tile[WORDS];
  const uint lane = get_local_id(0);
  if (lane == 0) atomic_max(&Counts[0], atomic_inc(&Counts[1]) + 1);
  for (uint i = lane; i < WORDS; i += 64) tile[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint x = lane;
  for (uint i = 0; i < 2000; ++i) x += tile[(7 * x + i) % WORDS];
  Counts[2] = x;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane == 0) atomic_dec(&Counts[1]);
})";

constexpr const char* census_glsl = R"(#version 430
layout(local_size_x = 64) in;
layout(std430) buffer Counts { uint counts[]; };
shared uint tile[WORDS];
void main() {
  uint lane = gl_LocalInvocationID.x;
  if (lane == 0u) atomicMax(counts[0], atomicAdd(counts[1], 1u) + 1u);
  for (uint i = lane; i < WORDS; i += 64u) tile[i] = i;
  barrier();
  uint x = lane;
  for (uint i = 0u; i < 2000u; ++i) x += tile[(7u * x + i) % WORDS];
  counts[2] = x;
  barrier();
  if (lane == 0u) atomicAdd(counts[1], ~0u);
})";

double groups_at_once(Device& device, int kibibytes) {
  const int units = device.info().limits.compute_units;
  const char* text = device.info().api == Api::opencl ? census_cl : census_glsl;
  const Layout layout{Storage::buffer, {{4, 1}, formats::r32ui}};
  const Kernel kernel{load_source("census", [&](const std::string&) { return text; }),
                      {{"WORDS", std::to_string(256 * kibibytes)}},
                      {{"Counts", "counts", Access::storage, Use::read_write}}};
  const auto counts = device.allocate(layout);
  device
      .prepare({{{"counts", Role::output, layout}},
                {{"clear", Clear{"counts"}}, {"census", Dispatch{kernel, {}, {64, 1}, {64 * units, 1}}}}})
      ->run({}, std::array{counts.get()});
  return sample_at(device.download(*counts).view(), 0, 0) / units;
}

std::unique_ptr<Memory> allocate_sparse(GlDevice& device, const Layout& layout) {
  GlObject buffer =
      make_gl_buffer(device.gl(), layout.bytes(), GL_SPARSE_STORAGE_BIT_ARB | GL_DYNAMIC_STORAGE_BIT);
  device.gl().NamedBufferPageCommitmentARB(buffer.name(), 0, static_cast<GLsizeiptr>(layout.bytes()),
                                           GL_TRUE);
  return std::make_unique<GlMemory>(device, layout, std::move(buffer));
}

std::string checked_time(Machine& machine, Fixture& fixture, const Variant& variant, Backend backend,
                         bool sparse) {
  if (sparse && machine.gl().gl().ARB_sparse_buffer == 0) return "";
  Device& device = machine.device(api_of(backend));
  const Plan plan = plan_variant(variant, target_for(machine, fixture.works()[0].problem, backend, {})).plan;
  const auto allocate = [&](Role role) {
    const Layout layout = plan.layouts(role).at(0);
    return sparse ? allocate_sparse(machine.gl(), layout) : device.allocate(layout);
  };
  const auto from = allocate(Role::input);
  const auto to = allocate(Role::output);
  device.upload(fixture.inputs()[0].view(), *from);
  device.fill(*to, poison);

  const auto prepared = device.prepare(plan);
  Monitor monitor;
  const Subject subject{"", [&] { prepared->run(std::array{from.get()}, std::array{to.get()}); },
                        [&] { device.finish(); }};
  const double time = sample({&subject, 1}, {.budget = Seconds(0.1)}, monitor)[0].median_time();
  const auto& [expected, tolerance] = fixture.expected()->at(0);
  if (!compare(device.download(*to).view(), expected.view(), tolerance, poison).matches())
    throw std::runtime_error(fixture.name() + " is wrong on " + to_string(backend));
  return format_time(time);
}

void print_times(Machine& machine) {
  const Size large = machine.uses_cpu() ? Size{512, 512} : Size{8192, 8192};
  const Workload copy = copy_workload();
  const Workload blur = blur_workload();
  const std::tuple<const Workload&, const char*, Shape, Settings> events[] = {
      {copy, "quads", {large, formats::rgba8}, {}},
      {blur, "fused", {large, formats::rgba8}, {{"taps", "5"}}},
      {blur, "fused", {large, formats::rgba8}, {}},
      {blur, "fused", {large, formats::rgba8}, {{"taps", "33"}}},
      {blur, "fused", {large, formats::r8}, {}},
      {copy, "quads", {large, formats::rgba16}, {}},
      {copy, "quads", {large, formats::rgba32f}, {}},
      {blur, "fused", {large, formats::rgba32f}, {}}};
  Table table({"the same variant, untuned", "OpenCL", "GL compute", "in sparse buffers"}, 1);
  for (const auto& [workload, name, shape, parameters] : events) {
    Fixture fixture({{&workload, make_problem(workload, shape, parameters)}}, Pattern::natural);
    const Variant& variant = *std::ranges::find(workload.variants, name, &Variant::name);
    table.add({fixture.name(), checked_time(machine, fixture, variant, Backend::opencl, false),
               checked_time(machine, fixture, variant, Backend::gl_compute, false),
               checked_time(machine, fixture, variant, Backend::gl_compute, true)});
  }
  fmt::print("{}\n", table.text());
}

}  // namespace
}  // namespace crosspass

int main() try {
  using namespace crosspass;
  Machine machine({});
  Table table({"shared memory of a group", "groups on a compute unit: OpenCL", "GL compute"}, 0);
  for (const int kibibytes : {1, 4, 8, 16, 32}) {
    table.add({fmt::format("{} KiB", kibibytes),
               fmt::format("{:.1f}", groups_at_once(machine.device(Api::opencl), kibibytes)),
               fmt::format("{:.1f}", groups_at_once(machine.device(Api::opengl), kibibytes))});
  }
  fmt::print("{}\n\n{}\n\n", machine.device(Api::opencl).info().name, table.text());
  print_times(machine);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gl_gap: %s\n", error.what());
  return 1;
}
