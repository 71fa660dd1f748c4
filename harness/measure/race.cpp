#include "harness/measure/race.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/fail.hpp"
#include "core/samples.hpp"
#include "core/text.hpp"
#include "library/selector.hpp"
#include "workloads/copy.hpp"

namespace crosspass {
namespace {

/// Contenders that are alive at once. Each may hold scratch of several images' size.
constexpr std::size_t largest_heat = 16;
constexpr std::size_t heat_bytes = std::size_t{4} << 30;
/// What a launch and a wait may add to the device's own time.
constexpr double launch_overhead = 60;

/// Several times any cache of such a device.
Shape larger_than_caches(const Limits& limits) {
  const std::size_t bytes = std::min(limits.buffer_bytes, std::size_t{limits.is_cpu ? 64U : 256U} << 20);
  constexpr int width = 8192;
  return {{width, std::max(1, static_cast<int>(bytes / 4 / width))}, formats::rgba8};
}

template <class Describe>
std::string for_each_pick(const Contender& contender, const Describe& describe) {
  return join(contender.picks | std::views::transform(describe) | std::ranges::to<std::vector<std::string>>(),
              "+");
}

Result describe_row(const Machine& machine, const Fixture& fixture, const Contender& contender,
                    const RaceOptions& options) {
  const Placement& placement = contender.placement;
  const Shape& shape = fixture.works()[0].problem.shape;
  Result row{
      .label = contender.label,
      .workload = fixture.workload_name(),
      .parameters = fixture.parameters(),
      .size = shape.size,
      .pixel_format = to_string(shape.format),
      .content = fixture.content(),
      .backend = for_each_pick(contender, [](const Pick& pick) { return to_string(pick.backend); }),
      .variant = for_each_pick(contender,
                               [](const Pick& pick) {
                                 return pick.candidate.variant != nullptr ? pick.candidate.variant->name : "";
                               }),
      .basis = for_each_pick(contender, [](const Pick& pick) { return pick.basis; }),
      .input_on = placement.input ? to_string(*placement.input) : "",
      .output_on = placement.output ? to_string(*placement.output) : "",
      .bytes = fixture.bytes(),
  };
  row.group = fixture.name();
  if (placement.input || placement.output) row.group += fmt::format("/{}>{}", row.input_on, row.output_on);
  if (options.cold) row.group += "/cold";
  row.name = row.group + "/" + row.label;

  std::vector<const DeviceInfo*> devices;
  for (std::size_t n = 0; n < contender.picks.size(); ++n) {
    const Pick& pick = contender.picks[n];
    const std::string prefix = contender.picks.size() > 1 ? fixture.works()[n].workload->name + "." : "";
    for (const auto& [name, value] : pick.candidate.config.values()) row.config.set(prefix + name, value);
    row.approximate |= pick.candidate.variant != nullptr && pick.candidate.variant->approximate;
    if (!machine.has(api_of(pick.backend))) continue;
    // Both APIs go by one name for one processor, so that rows can be told apart by hardware.
    const DeviceInfo* info = &machine.device(api_of(pick.backend)).info();
    if (machine.has(Api::opencl) && info->kind != DeviceKind::software &&
        same_hardware(*info, machine.device(Api::opencl).info())) {
      info = &machine.device(Api::opencl).info();
    }
    if (!std::ranges::contains(devices, info)) row.device += (devices.empty() ? "" : " + ") + info->name;
    row.software = (devices.empty() || row.software) && info->kind == DeviceKind::software;
    devices.push_back(info);
  }
  return row;
}

}  // namespace

std::vector<Result> Racer::race(Fixture& fixture, std::span<const Contender> contenders,
                                const RaceOptions& options) {
  const std::size_t heat_size =
      options.timed ? std::clamp<std::size_t>(heat_bytes / (2 * fixture.bytes()), 3, largest_heat) : 1;
  std::vector<Result> rows;
  for (std::size_t next = 0; next < contenders.size() && !monitor_.interrupted();) {
    std::vector<Entry> heat;
    for (std::size_t qualified = 0;
         next < contenders.size() && qualified < heat_size && !monitor_.interrupted(); ++next) {
      Entry& entry = heat.emplace_back(qualify(fixture, contenders[next], options));
      if (entry.row.status == Status::unsupported) {
        if (const auto mended = with_stand_ins(entry.row.name, contenders[next]))
          entry = qualify(fixture, *mended, options);
      }
      if (entry.trial) ++qualified;
    }
    if (options.timed) time_heat(heat, options);
    for (Entry& entry : heat) rows.push_back(std::move(entry.row));
  }
  evictors_.clear();
  return rows;
}

void Racer::at_full_clock(const std::function<void()>& measure) {
  clocks_->wake();
  measure();
  if (!monitor_.interrupted() && clocks_->wake()) measure();
}

std::vector<Sampled> Racer::sample(std::span<const Subject> subjects, const Sampling& sampling) {
  std::vector<Sampled> sampled;
  if (!subjects.empty()) at_full_clock([&] { sampled = crosspass::sample(subjects, sampling, monitor_); });
  return sampled;
}

double Racer::sample_median(const Subject& subject, const Sampling& sampling) {
  return sample({&subject, 1}, sampling)[0].median_time();
}

Racer::Entry Racer::qualify(Fixture& fixture, const Contender& contender, const RaceOptions& options) {
  Entry entry{describe_row(machine_, fixture, contender, options)};
  Result& row = entry.row;
  monitor_.progress("checking " + row.name);
  const double level = full_scale(fixture.works()[0].problem.shape.format) / 255;
  try {
    if (contender.refusal) throw Error(*contender.refusal);
    fixture.expected();  // Outside the guard: the reference's time is not the kernel's.
    Verdict verdict;
    monitor_.guard(row.name, [&] {
      entry.trial = std::make_unique<Trial>(machine_, fixture, contender);
      verdict = entry.trial->verify(row.approximate ? options.max_error * level : 0);
    });
    if (const Route* route = entry.trial->route()) {
      row.route = to_string(route->kind());
      row.sync_mode = to_string(route->sync_mode());
    }
    row.baseline = fixture.baseline();
    row.max_error = verdict.max_error;
    row.build_time = entry.trial->build_time();
    row.first_run = verdict.first_run;
    if (!verdict.fault.empty()) {
      // An approximation that is merely too coarse is not wrong: it was only not wanted.
      const bool too_coarse =
          row.approximate && verdict.max_error < full_scale(fixture.works()[0].problem.shape.format) / 16;
      row.status = too_coarse ? Status::unsupported : Status::mismatch;
      row.reason = too_coarse ? fmt::format("its error of {:.3g} levels is past --max-error",
                                            verdict.max_error / level)
                              : verdict.fault;
    }
  } catch (const Error& error) {
    row.fail_with(error);
  }
  if (row.status != Status::ok) entry.trial.reset();
  return entry;
}

std::optional<Contender> Racer::with_stand_ins(const std::string& name, Contender contender) {
  const auto build = [&](const Pick& pick) {
    monitor_.guard(
        fmt::format("{}/{}/{}", name, pick.candidate.variant->name, to_string(pick.candidate.config)),
        [&] { machine_.device(api_of(pick.backend)).prepare(pick.candidate.plan); });
    return pick;
  };
  bool changed = false;
  for (Pick& pick : contender.picks) {
    if (pick.stand_ins.empty() || !attempt([&] { build(pick); })) continue;
    if (attempt([&] { pick = first_that_works(pick.stand_ins, build); })) return std::nullopt;
    changed = true;
  }
  return changed ? std::optional(std::move(contender)) : std::nullopt;
}

void Racer::time_heat(std::span<Entry> heat, const RaceOptions& options) {
  std::vector<Entry*> runners;
  std::vector<Subject> subjects;
  for (Entry& entry : heat) {
    if (!entry.trial) continue;
    runners.push_back(&entry);
    subjects.push_back(subject_of(entry.row.name, *entry.trial));
    if (options.cold) subjects.back().before = [this, &entry] { evict_caches(entry.trial->last_device()); };
  }

  std::vector<Sampled> sampled = sample(subjects, options.sampling);
  for (const auto& [runner, result] : std::views::zip(runners, sampled)) {
    Entry& entry = *runner;
    try {
      if (result.failure) throw Error(*result.failure);
      entry.row.timing = std::move(result.timing);
      if (options.detailed && !monitor_.interrupted()) add_details(entry, options);
      if (options.per_pass && !monitor_.interrupted()) add_steps(entry);
    } catch (const Error& error) {
      entry.row.fail_with(error);
    }
  }
}

void Racer::add_details(Entry& entry, const RaceOptions& options) {
  Result& row = entry.row;
  Trial& trial = *entry.trial;
  const Sampling single{
      .budget = options.sampling.budget / 5, .precision = 0.02, .least_samples = 6, .batch_time = {}};
  const bool too_slow_to_repeat = Microseconds(row.time()) > options.sampling.budget;

  // Samples of single runs are latencies already.
  const bool batched = row.timing.iterations > std::ssize(row.timing.samples);
  Subject subject = subject_of(row.name, trial);
  row.latency = batched ? sample_median(subject, single) : row.time();

  subject.enqueue = [&] { trial.enqueue_with_transfers(); };
  if (too_slow_to_repeat) {
    monitor_.guard(row.name, [&] { row.end_to_end = time_batch(subject, 1); });
  } else {
    row.end_to_end = sample_median(subject, single);
  }

  if (trial.route() != nullptr) return;  // No one device's rate or clock covers it.
  Device* device = &trial.last_device();
  if (const auto rate = copy_rate(*device))
    row.copy_share = static_cast<double>(row.bytes) / row.time() / *rate;
  if (options.cold) return;

  const std::int64_t runs = row.timing.iterations / std::ssize(row.timing.samples);
  const auto batch = [&] {
    for (std::int64_t i = 0; i < runs; ++i) trial.enqueue();
  };
  for (int attempt = too_slow_to_repeat ? 1 : 0; attempt < 2;
       ++attempt) {  // The first pays for any change of API.
    monitor_.guard(row.name, [&] {
      std::optional<Microseconds> own;
      const double wall = time_once([&] { own = device->time_on_device(batch); });
      row.device_time = trusted_device_time(own, wall, launch_overhead);
    });
  }
  if (row.device_time) *row.device_time /= static_cast<double>(runs);
}

void Racer::add_steps(Entry& entry) {
  Result& row = entry.row;
  const int rounds = row.time() > 100'000 ? 1 : 9;
  std::vector<std::vector<double>> walls;
  std::vector<std::vector<double>> own_times;
  for (int round = 0; round < rounds; ++round) {
    std::size_t step = 0;
    monitor_.guard(row.name, [&] {
      entry.trial->run_stepwise(
          [&](const std::string& name, Device& device, const std::function<void()>& enqueue) {
            if (round == 0) {
              row.steps.push_back({name});
              walls.emplace_back();
              own_times.emplace_back();
            }
            std::optional<Microseconds> own;
            const double wall = time_once([&] { own = device.time_on_device(enqueue); });
            walls[step].push_back(wall);
            // Only a clock that agreed over a whole batch is believed for a single step.
            const auto trusted = trusted_device_time(own, wall, launch_overhead);
            if (trusted && row.device_time) own_times[step].push_back(*trusted);
            ++step;
          });
    });
  }
  for (std::size_t step = 0; step < row.steps.size(); ++step) {
    row.steps[step].wall = median(walls[step]);
    if (2 * std::ssize(own_times[step]) > rounds) row.steps[step].device = median(own_times[step]);
  }
}

void Racer::evict_caches(Device& device) {
  std::unique_ptr<Memory>& memory = evictors_[&device];
  if (!memory) memory = device.allocate({Storage::buffer, larger_than_caches(device.info().limits)});
  device.fill(*memory, poison);
  device.finish();
}

std::optional<double> Racer::copy_rate(Device& device) {
  const auto [known, is_new] = copy_rates_.try_emplace(&device);
  if (!is_new) return known->second;

  const Workload copy = copy_workload();
  const Limits& limits = device.info().limits;
  const Shape shape = larger_than_caches(limits);
  const Backend backend = device.info().api == Api::opencl ? Backend::opencl : Backend::gl_compute;
  const Sampling brief{.budget = Seconds(0.05), .precision = 0.01, .least_samples = 6};
  try {
    const Layout layout = aligned_layout(Storage::buffer, shape);
    const std::unique_ptr<Memory> from = device.allocate(layout);
    const std::unique_ptr<Memory> to = device.allocate(layout);
    // Some GPUs compress memory that is all alike.
    device.upload(make_pattern(Pattern::noise, shape).view(), *from);
    Subject subject{"the copy rate of " + device.info().name, [&] { device.copy(*from, *to); },
                    [&] { device.finish(); }};
    double time = sample_median(subject, brief);

    // Which of the driver's copy and a kernel is faster depends on the device.
    const std::unique_ptr<Prepared> kernel =
        device.prepare(plan_default(copy, {{shape}, backend, limits}).plan);
    subject.enqueue = [&] { kernel->run(std::array{from.get()}, std::array{to.get()}); };
    time = std::min(time, sample_median(subject, brief));
    known->second = 2 * static_cast<double>(shape.bytes()) / time;
  } catch (const Error&) {
    known->second.reset();  // The share is then left out, and the times stand.
  }
  return known->second;
}

}  // namespace crosspass
