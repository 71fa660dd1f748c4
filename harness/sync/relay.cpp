#include "harness/sync/relay.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "workloads/kernel_kit.hpp"

namespace crosspass {

Layout word_buffer(std::size_t bytes) {
  return {Storage::buffer, {{1024, static_cast<int>(bytes / 4096)}, formats::r32ui}};
}

Relay::Relay(Device& device, Memory& data, int side, Work work) : device_(device) {
  const Layout tallies{Storage::buffer,
                       {{std::min(work.words, 1024), divide_up(work.words, 1024)}, formats::rg32ui}};
  const int group = std::min({work.words, 256, device.info().limits.group_invocations});
  const std::size_t stride = data.layout().bytes() / 4 / work.words;
  const Backend backend = device.info().api == Api::opencl ? Backend::opencl : Backend::gl_compute;
  prepared_ = device.prepare({{{"data", Role::output, data.layout()}, {"tallies", Role::output, tallies}},
                              {PassBuilder(backend, "relay", formats::r32ui)
                                   .bind({"Data", "data", Access::storage, Use::read_write})
                                   .bind({"Tallies", "tallies", Access::storage, Use::read_write})
                                   .uniform("count", work.words)
                                   .uniform("stride", static_cast<double>(stride))
                                   .uniform("side", side)
                                   .uniform("spin", work.spin)
                                   .dispatch("relay", {group, 1}, {divide_up(work.words, group), 1})}});
  tallies_ = device.allocate(tallies);
  device.fill(*tallies_, std::byte{0});
  outputs_ = {&data, tallies_.get()};
}

void Relay::run() {
  prepared_->run({}, outputs_);
  ++turns_;
}

std::uint32_t Relay::stale_turns() const {
  const Image tallies = device_.download(*tallies_);
  std::uint32_t most = 0;
  // A turn that was lost is as bad as one that was stale.
  for (const auto& [turns, stale] : tallies.as<std::array<std::uint32_t, 2>>())
    most = std::max({most, stale, turns_ - turns});
  return most;
}

Result interop_row(const Device& device, const std::string& kind, const std::string& content,
                   const std::string& label, std::size_t bytes) {
  Result row{.label = label,
             .workload = "interop",
             .content = content,
             .backend = device.info().api == Api::opencl ? "opencl" : "gl-compute",
             .variant = kind,
             .device = device.info().name,
             .software = device.info().kind == DeviceKind::software,
             .bytes = bytes};
  row.group = fmt::format("interop/{}/{}{}", kind, content, bytes != 0 ? fmt::format("/{}", bytes) : "");
  row.name = row.group + "/" + label;
  return row;
}

Experiment make_experiment(Result row, std::function<void()> finish, Monitor& monitor,
                           const std::function<void(Experiment&)>& build) {
  Experiment experiment{std::move(row), {}, std::move(finish)};
  try {
    monitor.guard(experiment.row.name, [&] {
      build(experiment);
      // A driver may compile at the first launch of each of the two passes.
      experiment.enqueue();
      experiment.enqueue();
      experiment.finish();
    });
  } catch (const Error& error) {
    experiment.row.fail_with(error);
  }
  return experiment;
}

std::vector<Result> run_experiments(std::vector<Experiment> experiments, const Sampling& sampling,
                                    Racer& racer) {
  std::vector<Subject> subjects;
  for (const Experiment& it : experiments) {
    if (it.row.status == Status::ok) subjects.push_back({it.row.name, it.enqueue, it.finish});
  }
  std::vector<Sampled> sampled = racer.sample(subjects, sampling);

  std::vector<Result> rows;
  auto next = sampled.begin();
  for (Experiment& it : experiments) {
    Result& row = rows.emplace_back(std::move(it.row));
    if (row.status != Status::ok) continue;
    auto& [timing, failure] = *next++;
    row.timing = std::move(timing);
    try {
      if (failure) throw Error(*failure);
      if (it.check) racer.monitor().guard(row.name, [&] { it.check(row); });
    } catch (const Error& error) {
      row.fail_with(error);
    }
  }
  return rows;
}

void check_relays(Result& row, const Relay& first, const Relay& second) {
  const std::uint32_t stale = std::max(first.stale_turns(), second.stale_turns());
  if (stale == 0) return;
  row.status = Status::mismatch;
  row.reason = fmt::format("stale data in {} of {} frames", stale, first.turns());
}

}  // namespace crosspass
