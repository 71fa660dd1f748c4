#include "harness/measure/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "library/selector.hpp"

namespace crosspass {
namespace {

std::string where(const std::vector<const Result*>& order) {
  const Result& best = *order[0];
  if (std::ranges::all_of(order, &Result::software))
    return "on software drivers, which says nothing of a GPU";
  const auto other =
      std::ranges::find_if(order, [&](const Result* row) { return row->device != best.device; });
  if (other == order.end()) return "on " + best.device;
  return fmt::format("but it ran on {} and {} on {}, so this compares hardware and not APIs", best.device,
                     (*other)->label, (*other)->device);
}

}  // namespace

std::vector<const Result*> ranked(std::span<const Result> rows, bool approximate) {
  std::vector<const Result*> order;
  for (const Result& row : rows) {
    if (row.is_timed() && row.approximate == approximate) order.push_back(&row);
  }
  std::ranges::stable_sort(order, {}, &Result::time);
  return order;
}

bool is_tie(const Result& a, const Result& b) {
  return median_interval(a.timing.samples).overlaps(median_interval(b.timing.samples));
}

std::string format_ratio(double ratio) {
  return fmt::format("{:.{}f}", ratio, ratio >= 9.95 ? 0 : ratio >= 1.195 ? 1 : 2);
}

std::string winner_sentence(std::span<const Result> rows) {
  const std::vector<const Result*> order = ranked(rows);
  if (order.empty()) return "Nothing exact could be timed.";
  const Result& best = *order[0];
  const std::string time = format_time(best.time());
  if (order.size() == 1) return fmt::format("{} takes {}, {}.", best.label, time, where(order));

  std::vector<std::string> tied;
  for (const Result* row : order) {
    if (row != &best && is_tie(best, *row)) tied.push_back(row->label);
  }
  if (!tied.empty())
    return fmt::format("{} ties with {} at about {}, {}.", best.label, join(tied, " and "), time,
                       where(order));
  return fmt::format("{} is fastest at {}, {} times as fast as {}, {}.", best.label, time,
                     format_ratio(order[1]->time() / best.time()), order[1]->label, where(order));
}

std::vector<std::vector<Result>> by_group(std::span<const Result> rows) {
  std::vector<std::vector<Result>> groups;
  std::map<std::string, std::size_t> positions;
  for (const Result& row : rows) {
    const auto [position, is_new] = positions.try_emplace(row.group, groups.size());
    if (is_new) groups.emplace_back();
    groups[position->second].push_back(row);
  }
  return groups;
}

}  // namespace crosspass
