#include "harness/report/changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace crosspass {
namespace {

// One run's samples do not show how much whole runs differ, so a change must also clear these.
/// Launches cost this many microseconds more or less from one process to the next.
constexpr double launch_drift = 3;
/// A software device shares its cores, caches and clock with all else on the machine.
constexpr double software_drift = 0.5;

bool is_clearly_slower(const Result& slow, const Result& fast, double threshold) {
  if (slow.software || fast.software) {
    return std::ranges::min(slow.timing.samples) >
           std::ranges::max(fast.timing.samples) * (1 + std::max(threshold, software_drift));
  }
  const double high = median_interval(fast.timing.samples).high;
  return median_interval(slow.timing.samples).low > std::max(high * (1 + threshold), high + launch_drift);
}

std::optional<Change> judge(const Result* before, const Result* after, double threshold) {
  const auto is = [](const Result* row, Status status) { return row != nullptr && row->status == status; };
  if (is(after, Status::mismatch) && !is(before, Status::mismatch)) return Change::new_mismatch;
  if (!is(before, Status::ok) && !is(after, Status::ok)) return std::nullopt;
  if (!is(before, Status::ok)) return before == nullptr ? Change::added : Change::now_runs;
  if (!is(after, Status::ok)) return Change::stopped;
  if (before->is_timed() && after->is_timed()) return judge_times(*before, *after, threshold);
  return before->is_timed() == after->is_timed() ? Change::same : Change::inconclusive;
}

}  // namespace

std::string to_string(Change change) {
  constexpr const char* names[] = {"the same", "faster",   "slower",       "inconclusive",
                                   "new",      "now runs", "new mismatch", "stopped running"};
  return names[static_cast<std::size_t>(change)];
}

Change judge_times(const Result& before, const Result& after, double threshold) {
  if (is_clearly_slower(after, before, threshold)) return Change::slower;
  if (is_clearly_slower(before, after, threshold)) return Change::faster;
  const Interval a = median_interval(before.timing.samples);
  const Interval b = median_interval(after.timing.samples);
  const bool within = b.high <= a.low * (1 + threshold) && a.high <= b.low * (1 + threshold);
  return within || before.timing.samples == after.timing.samples ? Change::same : Change::inconclusive;
}

std::vector<RowChange> compare_results(const Results& before, const Results& after, double threshold) {
  std::vector<RowChange> pairs;
  std::map<std::string, std::size_t> positions;
  const auto pair_for = [&](const Result& row) -> RowChange& {
    const auto [position, is_new] = positions.try_emplace(row.name, pairs.size());
    return is_new ? pairs.emplace_back() : pairs[position->second];
  };
  for (const Result& row : before.rows) pair_for(row).before = &row;
  for (const Result& row : after.rows) pair_for(row).after = &row;

  std::vector<RowChange> changes;
  for (const RowChange& pair : pairs) {
    if (const auto change = judge(pair.before, pair.after, threshold))
      changes.push_back({pair.before, pair.after, *change});
  }
  return changes;
}

std::vector<std::string> differences_in_setup(const Results& before, const Results& after,
                                              std::span<const RowChange> changes) {
  std::vector<std::string> notes;
  for (const DeviceInfo& old : before.devices) {
    const auto now = std::ranges::find(after.devices, old.api, &DeviceInfo::api);
    if (now == after.devices.end()) {
      notes.push_back(fmt::format("The new results have no {} device.", to_string(old.api)));
    } else if (now->name != old.name) {
      notes.push_back(
          fmt::format("The {} device differs: {}, then {}.", to_string(old.api), old.name, now->name));
    } else if (now->driver != old.driver) {
      notes.push_back(
          fmt::format("The {} driver differs: {}, then {}.", to_string(old.api), old.driver, now->driver));
    }
  }
  const auto retuned = std::ranges::count_if(changes, [](const RowChange& it) {
    return it.before != nullptr && it.after != nullptr && it.before->is_timed() && it.after->is_timed() &&
           (it.before->variant != it.after->variant || it.before->config != it.after->config);
  });
  if (retuned != 0)
    notes.push_back(fmt::format("The tuning differs: {} {} another variant or config.", retuned,
                                retuned == 1 ? "row has" : "rows have"));
  return notes;
}

}  // namespace crosspass
