#include "harness/report/report.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/embedded.hpp"
#include "core/text.hpp"
#include "harness/measure/ranking.hpp"
#include "library/json_file.hpp"

namespace crosspass {

std::span<const EmbeddedFile> embedded_page();

namespace {

/// Each candidate's time over the best, wherever the sweep was run.
struct Slowdowns {
  std::set<std::string> devices;
  std::size_t races = 0;
  std::map<std::string, std::vector<double>> by_candidate;
};

void add_race(std::map<std::string, Slowdowns>& sweeps, std::span<const Result> rows) {
  std::map<std::string, std::vector<const Result*>> by_sweep;
  for (const Result* row : ranked(rows)) {
    // A study's "rgba8 texture, 8x8" is the candidate "8x8" in the sweep "rgba8 texture".
    const std::size_t comma = row->setting.rfind(", ");
    const std::string subject =
        row->study.empty()
            ? fmt::format("{} {} {}", row->workload, to_string(row->parameters), row->pixel_format)
            : row->study + (comma != std::string::npos ? ", " + row->setting.substr(0, comma) : "");
    if (row->workload != "interop") by_sweep[subject + " on " + row->backend].push_back(row);
  }
  for (const auto& [subject, order] : by_sweep) {
    if (order.size() < 2) continue;
    Slowdowns& sweep = sweeps[subject];
    sweep.devices.insert(order[0]->device);
    ++sweep.races;
    for (const Result* row : order) {
      // The label has just what was swept: the rest of a config may differ between devices.
      const std::size_t slash = row->label.find('/');
      sweep
          .by_candidate[slash != std::string::npos && row->label.starts_with(row->backend)
                            ? row->label.substr(slash + 1)
                            : row->label]
          .push_back(row->time() / order[0]->time());
    }
  }
}

/// JSON that cannot end its script element, or open a comment in it.
std::string inert(const Json& data) {
  std::string safe;
  for (const char letter : write_json(data, 0)) safe += letter == '<' ? "\\u003c" : std::string(1, letter);
  return safe;
}

}  // namespace

std::vector<Finding> portable_choices(std::span<const NamedResults> files) {
  std::map<std::string, Slowdowns> sweeps;
  for (const NamedResults& file : files) {
    for (const std::vector<Result>& rows : by_group(file.results.rows)) add_race(sweeps, rows);
  }
  std::vector<Finding> findings;
  for (const auto& [subject, sweep] : sweeps) {
    std::optional<std::pair<double, std::string>> best;
    for (const auto& [candidate, slowdowns] : sweep.by_candidate) {
      const std::pair worst(std::ranges::max(slowdowns), candidate);
      if (slowdowns.size() == sweep.races && (!best || worst < *best)) best = worst;
    }
    if (!best || sweep.devices.size() < 2) continue;
    findings.push_back(
        {subject, fmt::format("Ship {}: at worst it takes {} times the best, across {}.", best->second,
                              format_ratio(best->first),
                              join(std::vector(sweep.devices.begin(), sweep.devices.end()), " and "))});
  }
  return findings;
}

std::string report_html(std::span<const NamedResults> files) {
  Json data{{"files", Json::array()}, {"portable", Json::array()}};
  for (const NamedResults& file : files)
    data["files"].emplace_back(Json::parse(to_json_text(file.results)))["name"] = file.name;
  for (const Finding& finding : portable_choices(files))
    data["portable"].push_back({{"subject", finding.subject}, {"text", finding.text}});

  const auto part = [](std::string_view path) { return embedded_text(embedded_page(), path); };
  return fmt::format(fmt::runtime(part("harness/report/page.html")),
                     fmt::arg("style", part("harness/report/page.css")), fmt::arg("data", inert(data)),
                     fmt::arg("charts", part("chart.min.js")),
                     fmt::arg("script", part("harness/report/page.js")));
}

}  // namespace crosspass
