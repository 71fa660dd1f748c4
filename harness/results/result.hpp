#pragma once

#include <optional>
#include <string>
#include <vector>

#include "crosspass/backend.hpp"
#include "crosspass/error.hpp"
#include "crosspass/settings.hpp"
#include "harness/measure/statistics.hpp"

// Results are data. Tables, CSV, JSON and reports only render them. Times are in microseconds.
namespace crosspass {

enum class Status { ok, mismatch, unsupported, error };
std::string to_string(Status status);

struct StepTime {
  std::string name;
  double wall = 0;
  std::optional<double> device;
};

struct Result {
  std::string name;   ///< Unique, and the same from run to run.
  std::string group;  ///< Rows with the same group did the same work, and may be ranked.
  std::string label;  ///< What tells it from the others in its group.

  std::string study;
  std::string setting;  ///< Its line in the study's table.
  std::string workload;
  Settings parameters;
  Size size;
  std::string pixel_format;
  std::string content;
  std::string backend;
  std::string variant;
  Settings config;
  std::string basis;  ///< Where the config came from.
  std::string device;
  bool software = false;
  std::string input_on;
  std::string output_on;
  std::string route;
  std::string sync_mode;
  std::size_t bytes = 0;  ///< Read and written by one run.

  Status status = Status::ok;
  std::string reason;
  bool users_fault = false;  ///< The error lies in the request or in a kernel's source.
  std::string log;
  std::string baseline;  ///< The label that it was held to, if there is no reference.
  bool approximate = false;
  double max_error = 0;  ///< The largest difference from what was expected, in sample values.

  Timing timing;  ///< Steady state. It has no samples if the row was not timed.
  std::optional<double> device_time;
  std::optional<double> latency;
  std::optional<double> end_to_end;
  std::optional<double> build_time;
  std::optional<double> first_run;
  std::optional<double> blocked_time;
  std::optional<double> copy_share;
  std::vector<StepTime> steps;

  [[nodiscard]] bool is_timed() const { return status == Status::ok && !timing.samples.empty(); }
  [[nodiscard]] double time() const { return median(timing.samples); }

  /// Records a failure, and drops any times.
  void fail_with(const Error& error);
};

/// A conclusion that was computed from results.
struct Finding {
  std::string subject;
  std::string text;
};

/// What a results file holds.
struct Results {
  std::string version;
  std::string date;
  std::string command;
  std::vector<DeviceInfo> devices;
  std::vector<Result> rows;
  std::vector<Finding> findings;
};

std::string to_json_text(const Results& results);
/// Throws `bad_input` for a damaged or newer file.
Results parse_results(std::string_view text, const std::string& file);
Results load_results(const std::string& path);

std::string to_csv_text(const Results& results);
/// Quotes a cell where needed, and keeps a spreadsheet from taking it for a formula.
std::string csv_text_cell(std::string_view text);

}  // namespace crosspass
