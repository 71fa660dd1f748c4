#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/table.hpp"
#include "harness/cli/tables.hpp"
#include "harness/measure/ranking.hpp"
#include "harness/sync/api_costs.hpp"
#include "harness/sync/round_trips.hpp"

namespace crosspass {
namespace {

void print_steps_at(Console& console, std::span<const Result> rows, std::size_t bytes) {
  const std::vector<std::string> steps{"GL copy", "GL wait", "acquire", "CL copy", "release", "CL wait"};
  std::vector<std::string> headers{""};
  headers.append_range(steps);
  headers.insert(headers.end(), {"CPU blocked", "round trip"});
  Table table(headers, 1);
  for (const Result& row : rows) {
    if (row.bytes != bytes || row.content != "buffer" || row.steps.empty() || !row.is_timed()) continue;
    std::vector<std::string> cells{row.label};
    for (const std::string& name : steps) {
      const auto step = std::ranges::find(row.steps, name, &StepTime::name);
      cells.push_back(step != row.steps.end() ? format_time(step->wall) : "");
    }
    cells.insert(cells.end(), {format_time(row.blocked_time.value_or(0)), format_time(row.time())});
    table.add(cells);
  }
  if (table.empty()) return;
  console.print();
  console.heading(fmt::format("Where the calling thread waits, with a buffer of {}", format_bytes(bytes)));
  console.print(table.text());
}

}  // namespace

int interop_command(App& app) {
  Console& console = app.console;
  Machine& machine = app.machine();
  const Sampling sampling = requested_sampling(app.options, {.budget = Seconds(0.15), .precision = 0.01});
  print_devices_in_use(app);

  const auto section = [&](const std::string& title, const std::function<std::vector<Result>()>& measure) {
    std::vector<Result> rows = console.interrupted() ? std::vector<Result>() : console.remember_rows(measure);
    app.record(rows);
    if (!rows.empty()) {
      console.print();
      console.heading(title);
    }
    return rows;
  };
  const auto conclude = [&](const std::string& subject, const std::string& text) {
    console.print();
    console.paragraph(text);
    app.record(Finding{subject, text});
  };

  const auto waits = section("Launching the least possible work, and waiting for it",
                             [&] { return measure_launches(app.racer(), sampling); });
  print_grid(console, waits, &Result::label, &Result::content, "wrong");

  if (machine.has(Api::opengl)) {
    const auto barriers = section("One pass that depends on the one before",
                                  [&] { return measure_barriers(app.racer(), sampling); });
    print_grid(console, barriers, &Result::label, &Result::content, "wrong");
    if (!barriers.empty()) conclude("barriers", barrier_verdict(barriers));
  }

  if (machine.has(Api::opencl) && machine.has(Api::opengl)) {
    Trace trace;
    const auto trips = section("A round trip: a tiny GL pass, then a tiny CL kernel, on the same data", [&] {
      return measure_round_trips(app.racer(), sampling, app.placement(), trace);
    });
    print_grid(
        console, trips, &Result::label,
        [](const Result& row) {
          return format_bytes(row.bytes) + (row.content == "texture" ? " texture" : "");
        },
        "wrong");
    print_steps_at(console, trips, usual_round_trip_bytes);
    if (!trips.empty()) conclude("interop", stress_verdict(trips) + " " + crossing_verdict(trips));
    if (!app.options.trace.empty()) console.write_data(app.options.trace, trace.to_json_text());
    const bool named = !app.options.route.empty() || !app.options.sync_mode.empty();
    if (named && std::ranges::none_of(trips, [](const Result& row) { return row.is_timed() && is_way(row); }))
      app.record_race({});
  } else {
    conclude("interop", "Crossing needs both APIs.");
    app.record_race({});
  }
  return app.conclude();
}

}  // namespace crosspass
