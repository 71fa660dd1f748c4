#include "harness/cli/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/samples.hpp"
#include "core/text.hpp"
#include "harness/cli/table.hpp"
#include "harness/measure/ranking.hpp"
#include "library/selector.hpp"

namespace crosspass {
namespace {

std::string time_cell(const std::optional<double>& time) { return time ? format_time(*time) : ""; }

std::string margin_cell(const Result& row) {
  return fmt::format("±{:.1f}%", 100 * relative_margin(row.timing.samples));
}

/// The variant, unless the label names it already.
std::string variant_cell(const Result& row) { return row.label.contains(row.variant) ? "" : row.variant; }

void add_timed(Table& table, const Result& row) {
  const double rate = static_cast<double>(row.size.area()) / row.time() / 1000;
  const double levels = row.max_error * 255 / full_scale(parse_pixel_format(row.pixel_format));
  table.add(
      {row.label, variant_cell(row), row.route.empty() ? "" : row.route + "/" + row.sync_mode,
       format_time(row.time()), margin_cell(row),
       fmt::format("{:.{}f}", rate,
                   rate >= 100 ? 0
                   : rate >= 1 ? 1
                               : 3),
       row.copy_share ? fmt::format("{:.{}f}%", 100 * *row.copy_share, *row.copy_share < 0.0995 ? 1 : 0) : "",
       time_cell(row.device_time), time_cell(row.latency), time_cell(row.end_to_end),
       row.latency ? time_cell(row.build_time) : "", row.latency ? time_cell(row.first_run) : ""},
      row.approximate ? fmt::format("off by up to {:.3g} levels", levels) : "");
}

}  // namespace

std::string describe_problem(const Result& row) {
  if (row.parameters.empty()) return row.workload;
  return fmt::format("{} ({})", row.workload, join(split(to_string(row.parameters), ','), ", "));
}

std::string describe_work(const Result& row) {
  std::string text = fmt::format("{}, {} {}", describe_problem(row), to_string(row.size), row.pixel_format);
  if (!row.content.empty()) text += ", " + row.content;
  if (!row.input_on.empty()) text += ", from " + row.input_on;
  if (!row.output_on.empty()) text += ", to " + row.output_on;
  return row.group.ends_with("/cold") ? text + ", cold caches" : text;
}

std::string describe_device(const DeviceInfo& device) {
  return fmt::format("{} ({}, driver {})", device.name, to_string(device.kind), device.driver);
}

std::string describe_failure(const Result& row) {
  return fmt::format("{}: {}", row.status == Status::mismatch ? "MISMATCH" : to_string(row.status),
                     row.reason);
}

std::string agreement_sentence(std::span<const Result> rows) {
  std::vector<const Result*> right;
  std::ptrdiff_t wrong = 0;
  double max_error = 0;
  for (const Result& row : rows) {
    wrong += row.status == Status::mismatch ? 1 : 0;
    if (row.status != Status::ok || row.approximate) continue;
    right.push_back(&row);
    max_error = std::max(max_error, row.max_error);
  }
  if (right.empty()) return wrong == 0 ? "" : "None gives the right output.";

  const std::string& baseline = right.back()->baseline;
  if (wrong != 0) {
    return fmt::format("{} of {} {} from {}, and {} not ranked.", wrong, wrong + std::ssize(right),
                       wrong == 1 ? "differs" : "differ", baseline.empty() ? "the reference" : baseline,
                       wrong == 1 ? "is" : "are");
  }
  const std::string closeness =
      max_error == 0 ? "bit for bit"
                     : fmt::format("within the tolerance (largest difference {:.3g})", max_error);
  const std::string all = right.size() == 2 ? "Both" : fmt::format("All {}", right.size());
  if (baseline.empty())
    return fmt::format("{} the reference {}.", right.size() == 1 ? "It matches" : all + " match", closeness);
  if (right.size() == 1)
    return "It gives the same output twice; there is no reference or rival to hold it to.";
  return fmt::format("{} agree {}; with no reference, {} is the baseline.", all, closeness, baseline);
}

void print_race(Console& console, std::span<const Result> rows) {
  Table table({"backend", "variant", "route", "time", "", "Gpixel/s", "of copy", "device", "latency",
               "end to end", "build", "first run"},
              3);
  for (const Result* row : ranked(rows)) add_timed(table, *row);
  const std::vector<const Result*> approximate = ranked(rows, true);
  if (!approximate.empty()) table.add({}, "approximate, and ranked apart:");
  for (const Result* row : approximate) add_timed(table, *row);
  for (const Result& row : rows) {
    if (row.status != Status::ok) table.add({row.label, variant_cell(row)}, describe_failure(row));
  }
  console.print(table.text());
}

void print_configs(Console& console, std::span<const Result> rows) {
  Table table({"config of", "basis", "values"}, 3);
  for (const Result* row : ranked(rows)) {
    const bool tuned = row->basis == "measured" || row->basis == "interpolated" || row->basis == "similar";
    if (tuned || !row->config.empty())
      table.add({row->label, tuned ? "tuned, " + row->basis : row->basis, to_string(row->config)});
  }
  if (!table.empty()) console.print("\n" + table.text());
}

void print_steps(Console& console, std::span<const Result> rows) {
  Table table({"each step of", "", "with a wait", "device"}, 2);
  for (const Result* row : ranked(rows)) {
    for (const StepTime& step : row->steps) {
      table.add({&step == row->steps.data() ? row->label : "", step.name, format_time(step.wall),
                 time_cell(step.device)});
    }
  }
  if (!table.empty()) console.print("\n" + table.text());
}

void print_grid(Console& console, std::span<const Result> rows, const RowKey& line_of,
                const RowKey& column_of, std::string_view flag) {
  std::vector<std::string> headers{""};
  std::vector<std::string> lines;
  std::vector<std::pair<std::string, std::vector<std::string>>> failures;
  const auto note = [](std::vector<std::string>& names, const std::string& name) {
    if (!std::ranges::contains(names, name)) names.push_back(name);
  };
  for (const Result& row : rows) {
    if (!row.timing.samples.empty()) {
      note(headers, column_of(row));
      note(lines, line_of(row));
    } else if (row.status != Status::ok) {
      auto known = std::ranges::find(failures, describe_failure(row),
                                     [](const auto& failure) { return failure.first; });
      if (known == failures.end()) known = failures.insert(known, {describe_failure(row), {}});
      note(known->second, row.label);
    }
  }

  Table table(headers, 1);
  for (const std::string& line : lines) {
    std::vector<std::string> cells(headers.size());
    cells[0] = line;
    for (const Result& row : rows) {
      if (row.timing.samples.empty() || line_of(row) != line) continue;
      cells[std::ranges::find(headers, column_of(row)) - headers.begin()] = fmt::format(
          "{} {:>7}", format_time(row.time()), row.is_timed() ? margin_cell(row) : std::string(flag));
    }
    table.add(cells);
  }
  if (!table.empty()) console.print(table.text());
  for (const auto& [failure, labels] : failures)
    console.paragraph(join(labels, ", ") + ": " + failure, "  - ");
}

void print_logs(Console& console, std::span<const Result> rows) {
  constexpr std::size_t longest_log = 4000;
  std::set<std::string> shown;
  for (const Result& row : rows) {
    if (row.log.contains('\n') && shown.insert(row.log).second) console.note(row.log.substr(0, longest_log));
  }
}

}  // namespace crosspass
