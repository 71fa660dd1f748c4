#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/results/result.hpp"

namespace crosspass {

/// The rows that were verified and timed, the fastest first. Approximate ones are ranked apart.
std::vector<const Result*> ranked(std::span<const Result> rows, bool approximate = false);

/// Overlapping intervals are a tie.
bool is_tie(const Result& a, const Result& b);

std::string format_ratio(double ratio);  ///< "1.08", "3.4", "41"

/// One sentence that names the winner among rows of one group, and the hardware that it holds for.
std::string winner_sentence(std::span<const Result> rows);

/// The rows of each group, in the order in which the groups first appear.
std::vector<std::vector<Result>> by_group(std::span<const Result> rows);

}  // namespace crosspass
