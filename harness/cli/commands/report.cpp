// `report` and `diff`: the commands that read results files.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/table.hpp"
#include "harness/report/changes.hpp"
#include "harness/report/report.hpp"
#include "library/json_file.hpp"

namespace crosspass {
namespace {

bool is_timed(const Result* row) { return row != nullptr && row->is_timed(); }

std::string summarize(std::span<const RowChange> changes) {
  std::vector<std::string> parts;
  for (int kind = 0; kind <= static_cast<int>(Change::stopped); ++kind) {
    const auto change = static_cast<Change>(kind);
    if (const auto count = std::ranges::count(changes, change, &RowChange::change))
      parts.push_back(fmt::format("{} {}", count, to_string(change)));
  }
  return join(parts, ", ") + ".";
}

}  // namespace

int report_command(App& app) {
  std::vector<NamedResults> files;
  files.reserve(app.options.operands.size());
  for (const std::string& path : app.options.operands)
    files.push_back({std::filesystem::path(path).filename().string(), load_results(path)});
  app.console.write_data(app.options.output, report_html(files));
  for (const Finding& finding : portable_choices(files))
    app.console.paragraph(finding.subject + ": " + finding.text);
  return exit_status::ok;
}

int diff_command(App& app) {
  const Results before = load_results(app.options.operands[0]);
  const Results after = load_results(app.options.operands[1]);
  const std::vector<RowChange> changes = compare_results(before, after, app.options.threshold / 100);
  if (changes.empty()) unsupported("neither file has a row that ran");
  const std::vector<std::string> notes = differences_in_setup(before, after, changes);

  Table table({"verdict", "row", "old", "new", "change"}, 2);
  Json json{{"rows", Json::array()}, {"notes", notes}};
  for (const RowChange& it : changes) {
    const auto cell = [](const Result* row) { return is_timed(row) ? format_time(row->time()) : ""; };
    const auto figure = [](const Result* row) { return is_timed(row) ? Json(rounded(row->time())) : Json(); };
    const bool both = is_timed(it.before) && is_timed(it.after);
    const std::string reason = it.after == nullptr ? "it is not in the new results" : it.after->reason;
    table.add({to_string(it.change), it.name(), cell(it.before), cell(it.after),
               both ? fmt::format("{:+.1f}%", 100 * (it.after->time() / it.before->time() - 1)) : ""},
              reason);
    json["rows"].push_back({{"name", it.name()},
                            {"verdict", to_string(it.change)},
                            {"old_time", figure(it.before)},
                            {"new_time", figure(it.after)},
                            {"reason", reason}});
  }
  const bool regressed = std::ranges::any_of(changes, is_regression, &RowChange::change);
  app.console.print(table.text() + "\n");
  for (const std::string& note : notes) app.console.paragraph(note);
  app.console.print(summarize(changes) + (regressed ? " That is a regression." : " No regression."));
  if (!app.options.json.empty()) app.console.write_data(app.options.json, write_json(json, 2));
  return regressed ? exit_status::mismatch : exit_status::ok;
}

}  // namespace crosspass
