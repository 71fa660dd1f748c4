// Why a contender takes as long as it does.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "harness/explain/case.hpp"
#include "harness/measure/lineup.hpp"
#include "harness/measure/ranking.hpp"
#include "harness/sync/relay.hpp"

namespace crosspass {
namespace {

constexpr Sampling brief{.budget = Seconds(0.1), .precision = 0.01};

/// A GPU's compute unit has at most about 230 KiB of shared memory, for some 1500 invocations.
constexpr std::size_t shared_bytes_per_invocation = 160;

bool is_behind(const Case& it) {
  return !it.row.is_timed() || it.leader == nullptr || it.row.time() > 1.15 * it.leader->time();
}

void examine_launch(Case& it, const Dispatch& dispatch, const std::string& subject) {
  const Limits& limits = it.limits();
  const std::int64_t invocations = dispatch.group.area();
  if (limits.warp_size != 0 && invocations % limits.warp_size != 0) {
    const std::int64_t idle = limits.warp_size - invocations % limits.warp_size;
    it.findings.push_back(
        fmt::format("{} group of {} is not a multiple of this device's warp of {}, so {} of {} lanes idle. "
                    "Use a multiple, such as 8x8 or 64x1.",
                    subject, to_string(dispatch.group), limits.warp_size, idle, invocations + idle));
  }
  if (dispatch.grid.area() < limits.compute_units) {
    it.findings.push_back(fmt::format(
        "{} grid has {} group{} for {} compute units, too few to fill the device. Split the image among at "
        "least as many groups as units.",
        subject, dispatch.grid.area(), dispatch.grid.area() == 1 ? "" : "s", limits.compute_units));
  }
  if (dispatch.shared_bytes > shared_bytes_per_invocation * invocations &&
      (it.is_users() || !limits.is_cpu)) {
    const std::size_t fitting = limits.shared_bytes / dispatch.shared_bytes;
    it.findings.push_back(
        fmt::format("{} {} of shared memory for {} invocations limits how many groups a GPU runs at once: {} "
                    "fit in this device's {}. Shrink the tile.",
                    subject, format_bytes(dispatch.shared_bytes), invocations, fitting,
                    format_bytes(limits.shared_bytes)));
  }
}

/// Habits that cost time, in a user's kernel that is not in the lead.
void examine_habits(Case& it, const Dispatch& dispatch) {
  const KernelInterface interface = it.interface_of(dispatch);
  const auto [size, format] = it.fixture.works()[0].problem.shape;
  for (const SharedArray& array : interface.shared) {
    if (components_of(array.type) <= format.channels || array.count < 2) continue;
    it.findings.push_back(fmt::format(
        "Its shared '{}' ({}) holds a {} for each pixel of {}, {} times what it needs. Store only the "
        "channels that the image has.",
        array.name, array.where, array.type, to_string(format), components_of(array.type) / format.channels));
  }
  if (!it.response) return;

  if (!interface.exponential_at.empty()) {
    it.findings.push_back(
        fmt::format("Each invocation computes its own weights, with exp at {}. Work them out once, and put "
                    "them in a constant array.",
                    interface.exponential_at));
  }
  const double across = static_cast<double>(size.width) / dispatch.grid.width / dispatch.group.width;
  const double down = static_cast<double>(size.height) / dispatch.grid.height / dispatch.group.height;
  const long outputs = std::lround(across) * std::lround(down);
  if (outputs > 1) {
    it.findings.push_back(
        fmt::format("Each invocation makes {} outputs. That pays only if they share their loads; side by "
                    "side, they make neighbouring invocations touch memory {} pixels apart. Try one.",
                    outputs, outputs));
  }
  const long tile = std::lround(across) * dispatch.group.width;
  if (const Size taps = it.response->taps;
      taps.height == 1 && dispatch.group.height > 1 && !interface.shared.empty() && tile > 0) {
    it.findings.push_back(
        fmt::format("Its filter is horizontal, but its {} groups cover only {} pixels of a row, so each "
                    "loads {:.0f}% more than it writes. Use a group of one long row, such as 256x1.",
                    to_string(dispatch.group), tile, 100.0 * (taps.width - 1) / static_cast<double>(tile)));
  }
}

/// Races the contender against itself in other groups.
void try_other_groups(Case& it) {
  const Work& work = it.fixture.works()[0];
  const Candidate& own = it.pick().candidate;
  Machine& machine = it.racer.machine();
  const std::vector<Tunable> tunables = tunables_of(
      *own.variant, target_for(machine, work.problem, it.pick().backend, it.contender.placement.input));
  const auto groups = std::ranges::find(tunables, "group", &Tunable::name);
  if (groups == tunables.end()) return;

  std::vector<Contender> contenders{it.contender};
  contenders[0].label = it.row.label + " in " + own.config.text("group");
  for (const std::string& group : groups->values) {
    Settings config = own.config;
    config.set("group", group);
    if (config.size("group") == own.config.size("group")) continue;
    contenders.push_back(make_contender(machine, work.problem, it.pick().backend, *own.variant, config,
                                        it.row.label + " in " + group, it.contender.placement));
  }
  // With no reference they are held to the contender's own output, even if that is wrong.
  Workload itself = *work.workload;
  itself.reference = nullptr;
  std::vector<Image> inputs;
  for (const Image& input : it.fixture.inputs()) inputs.emplace_back(input.view());
  Fixture fixture({{&itself, work.problem}}, std::move(inputs), it.fixture.content());
  const std::vector<Result> rows = it.racer.race(fixture, contenders, {.max_error = 255, .sampling = brief});
  if (rows.empty() || !rows[0].is_timed()) return;

  std::vector<std::string> changed;
  for (const Result& row : rows) {
    if (row.status == Status::mismatch) changed.push_back(row.config.text("group"));
  }
  if (!changed.empty() && is_behind(it)) {
    it.findings.push_back(
        fmt::format("Its result changes with the group size ({}), so those were dropped. That is expected of "
                    "a tile sized by hand; otherwise look for a race.",
                    join(changed, ", ")));
  }
  const Result& best = *ranked(rows, rows[0].approximate)[0];
  if (best.time() * 1.1 < rows[0].time() && !is_tie(best, rows[0])) {
    it.findings.push_back(fmt::format(
        "A group of {} is {} times as fast as its {}, with the same output. Use that, or run `crosspass "
        "tune`.",
        best.config.text("group"), format_ratio(rows[0].time() / best.time()), own.config.text("group")));
  }
}

/// What a run costs beside its kernels.
void examine_overheads(Case& it) {
  const Result& row = it.row;
  const double time = row.time();
  if (row.copy_share > 0.75) {
    it.findings.push_back(fmt::format(
        "It moves its data at {:.0f}% of this device's copy rate, so it is already at the memory's limit. "
        "Only fewer bytes would help: a narrower format, or fusing it with its neighbours.",
        100 * *row.copy_share));
  }

  std::size_t passes = 0;
  for (const Pick& pick : it.contender.picks) passes += pick.candidate.plan.passes.size();
  Device& device = it.racer.machine().device(api_of(it.pick().backend));
  RelayPair tiny(device, 1);
  const double launch =
      it.racer.sample_median({"an empty launch", [&] { tiny.run_next(); }, [&] { device.finish(); }}, brief);
  if (launch * static_cast<double>(passes) > time / 2) {
    it.findings.push_back(
        fmt::format("Launches and barriers dominate: an empty pass takes {} here, and it has {} in {}. Give "
                    "each launch more work, or fuse passes.",
                    format_time(launch), passes, format_time(time)));
  }

  if (!row.route.empty() || !row.input_on.empty() || !row.output_on.empty()) {
    double kernels = 0;
    for (std::size_t n = 0; n < it.contender.picks.size(); ++n) {
      Fixture alone({it.fixture.works()[n]}, Pattern::natural);
      Trial trial(it.racer.machine(), alone, {row.label, {it.contender.picks[n]}});
      kernels += it.racer.sample_median(subject_of(row.name + " alone", trial), brief);
    }
    if (kernels < time / 2) {
      it.findings.push_back(fmt::format("{} dominate: its kernels alone take {} of its {}. {}",
                                        row.route.empty() ? "Transfers and copies" : "API switches",
                                        format_time(kernels), format_time(time),
                                        row.route.empty()
                                            ? "Keep the data where the kernel takes it."
                                            : "Keep the stages on the API that holds the data."));
    }
  } else if (row.end_to_end > 3 * row.latency.value_or(time) && it.leader == &row) {
    it.findings.push_back(
        fmt::format("From and to host memory, transfers would dominate: {} end to end, against {} on the "
                    "device. Keep the data there between steps.",
                    format_time(*row.end_to_end), format_time(time)));
  }
}

}  // namespace

void examine_speed(Case& it) {
  if (it.row.reason.starts_with("output never")) return;
  if (it.contender.picks.size() == 1) {
    std::vector<std::pair<std::string, const Dispatch*>> dispatches;
    for (const Pass& pass : it.pick().candidate.plan.passes) {
      if (const auto* dispatch = std::get_if<Dispatch>(&pass.work))
        dispatches.emplace_back(pass.name, dispatch);
    }
    for (const auto& [name, dispatch] : dispatches) {
      // A built-in plan's small passes are small by design.
      if (!it.is_users() && dispatches.size() > 1) break;
      examine_launch(it, *dispatch, dispatches.size() > 1 ? fmt::format("In {}, its", name) : "Its");
      if (it.is_users() && is_behind(it)) examine_habits(it, *dispatch);
    }
    try_other_groups(it);
  }
  if (it.row.is_timed()) examine_overheads(it);
}

}  // namespace crosspass
