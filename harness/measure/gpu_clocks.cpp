#include "harness/measure/gpu_clocks.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "harness/measure/lineup.hpp"
#include "harness/measure/sampler.hpp"

namespace crosspass {

void GpuClocks::add(Backend backend) {
  if (!machine_.has(api_of(backend))) return;
  const DeviceInfo& info = machine_.device(api_of(backend)).info();
  const auto is_the_same = [&](const Gpu& gpu) {
    return same_hardware(info, machine_.device(api_of(gpu.contender.picks[0].backend)).info());
  };
  if (info.limits.is_cpu || std::ranges::any_of(gpus_, is_the_same)) return;

  Gpu& gpu = gpus_.emplace_back();
  gpu.contender = make_contender(machine_, fixture_->works()[0].problem, backend,
                                 *std::ranges::find(blur_.variants, "two-pass", &Variant::name), {}, {});
  gpu.keeper.emplace([this, &gpu, name = "waking " + info.name](int runs) {
    double time = 0;
    monitor_.guard(name, [&] {
      if (!gpu.trial) {
        gpu.trial.emplace(machine_, *fixture_, gpu.contender);
        time_batch(subject_of(name, *gpu.trial), 1);  // Some drivers compile now.
      }
      time = time_batch(subject_of(name, *gpu.trial), runs);
    });
    return time;
  });
}

bool GpuClocks::wake() {
  if (!fixture_) {
    blur_ = blur_workload();
    // An unusual width, since a program that is compiled here would show no build time later.
    fixture_.emplace(
        std::vector<Work>{{&blur_, make_problem(blur_, {{1024, 512}, formats::rgba8}, {{"taps", "23"}})}},
        Pattern::flat);
    add(Backend::opencl);
    add(Backend::gl_compute);
  }
  bool had_slowed = false;
  // A device that cannot run the load is timed as it is, and its own failures are reported there.
  gpus_.remove_if([&](Gpu& gpu) { return attempt([&] { had_slowed |= gpu.keeper->wake(); }).has_value(); });
  return had_slowed;
}

}  // namespace crosspass
