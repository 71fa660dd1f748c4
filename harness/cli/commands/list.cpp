#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "harness/cli/commands/commands.hpp"
#include "library/json_file.hpp"

namespace crosspass {
namespace {

/// The tunables of all of a variant's backends, with all of their values.
std::vector<Tunable> all_tunables(const Workload& workload, const Variant& variant) {
  std::vector<Tunable> all;
  for (const Backend backend : variant.backends) {
    for (const Tunable& tunable : tunables_of(variant, typical_target(workload, backend))) {
      auto known = std::ranges::find(all, tunable.name, &Tunable::name);
      if (known == all.end()) known = all.insert(known, tunable);
      for (const std::string& value : tunable.values) {
        if (!std::ranges::contains(known->values, value)) known->values.push_back(value);
      }
    }
  }
  return all;
}

Json list_variant(Console& console, const Workload& workload, const Variant& variant, bool in_detail) {
  const std::vector<std::string> backends = strings_of(variant.backends);
  console.paragraph(fmt::format("{}{} [{}]", variant.approximate ? "approximate: " : "", variant.summary,
                                join(backends, ", ")),
                    fmt::format("    {:<15} ", variant.name));

  Json json{{"name", variant.name},
            {"summary", variant.summary},
            {"backends", backends},
            {"approximate", variant.approximate},
            {"tunables", Json::array()}};
  const std::vector<Tunable> tunables = all_tunables(workload, variant);
  if (!in_detail && !tunables.empty())
    console.paragraph("tunables: " + join(names_of(tunables), ", "), std::string(20, ' '));
  for (const Tunable& tunable : tunables) {
    if (in_detail)
      console.paragraph(fmt::format("{}: {}", tunable.help, join(tunable.values, ", ")),
                        fmt::format("{:20}{:<9} ", "", tunable.name));
    json["tunables"].push_back({{"name", tunable.name}, {"help", tunable.help}, {"values", tunable.values}});
  }
  return json;
}

}  // namespace

int list_command(App& app) {
  Console& console = app.console;
  const bool in_detail = !app.options.operands.empty();
  Json json{{"workloads", Json::array()}};
  for (const Stages& stages : requested_pipelines(app)) {
    for (const Workload* workload : stages) {
      Json& entry = json["workloads"].emplace_back(
          Json{{"name", workload->name}, {"summary", workload->summary}, {"parameters", Json::array()}});
      console.heading(workload->summary.empty() ? workload->name : workload->name + ": " + workload->summary);
      if (!workload->parameters.empty()) console.print("  parameters");
      for (const Parameter& parameter : workload->parameters) {
        console.paragraph(parameter.help, fmt::format("    {:<15} ", parameter.name));
        entry["parameters"].push_back({{"name", parameter.name}, {"help", parameter.help}});
      }
      console.print("  variants");
      for (const Variant& variant : workload->variants)
        entry["variants"].push_back(list_variant(console, *workload, variant, in_detail));
      console.print();
    }
  }
  if (!in_detail) console.print("`crosspass list WORKLOAD` shows the tunables' values.");
  if (!app.options.json.empty()) console.write_data(app.options.json, write_json(json, 4));
  return exit_status::ok;
}

}  // namespace crosspass
