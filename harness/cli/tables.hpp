#pragma once

#include <span>

#include "harness/cli/console.hpp"
#include "harness/results/result.hpp"

// Results for a person to read.
namespace crosspass {

/// "blur (border=reflect101, sigma=5, taps=17)"
std::string describe_problem(const Result& row);
/// The same, with size, format, content and placement.
std::string describe_work(const Result& row);

/// "NVIDIA H200 (discrete GPU, driver 580.1)"
std::string describe_device(const DeviceInfo& device);

/// "MISMATCH: ...", "unsupported: ...", "error: ..."
std::string describe_failure(const Result& row);

/// Whether, and to what, the rows of one group were found equal.
std::string agreement_sentence(std::span<const Result> rows);

/// The rows of one group: those that are ranked first, then the approximate ones, then those that failed.
void print_race(Console& console, std::span<const Result> rows);
void print_configs(Console& console, std::span<const Result> rows);
void print_steps(Console& console, std::span<const Result> rows);
/// Times in a grid. A row that was timed but is no result shows `flag` in place of its margin.
using RowKey = std::function<std::string(const Result&)>;
void print_grid(Console& console, std::span<const Result> rows, const RowKey& line_of,
                const RowKey& column_of, std::string_view flag);

/// What the compilers said, once for each distinct log.
void print_logs(Console& console, std::span<const Result> rows);

}  // namespace crosspass
