#pragma once

#include "harness/results/result.hpp"

namespace crosspass {

enum class Change { same, faster, slower, inconclusive, added, now_runs, new_mismatch, stopped };

std::string to_string(Change change);
inline bool is_regression(Change change) {
  return change == Change::slower || change == Change::new_mismatch || change == Change::stopped;
}

struct RowChange {
  const Result* before = nullptr;  ///< One of the two may be null.
  const Result* after = nullptr;
  Change change = Change::same;

  [[nodiscard]] const std::string& name() const { return (before != nullptr ? before : after)->name; }
};

/// `threshold` is a share, such as 0.05.
Change judge_times(const Result& before, const Result& after, double threshold);

/// Matches rows by name. Those that ran in neither file are left out.
std::vector<RowChange> compare_results(const Results& before, const Results& after, double threshold);

/// What differs beside the code: devices, drivers and tuning.
std::vector<std::string> differences_in_setup(const Results& before, const Results& after,
                                              std::span<const RowChange> changes);

}  // namespace crosspass
