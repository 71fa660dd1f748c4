#include <fmt/core.h>

#include "harness/cli/commands/commands.hpp"
#include "harness/cli/tables.hpp"
#include "harness/measure/ranking.hpp"
#include "harness/sync/round_trips.hpp"

namespace crosspass {

int tour_command(App& app) {
  Console& console = app.console;
  const std::vector<Stages> pipelines = requested_pipelines(app);
  static_cast<void>(app.selector());
  print_devices_in_use(app);

  Machine& machine = app.machine();
  const Size size = machine.uses_cpu() ? Size{960, 540} : Size{3840, 2160};
  const Sampling brief{.budget = Seconds(0.2), .precision = 0.01};

  const auto conclude = [&](const std::string& subject, const std::string& text) {
    console.paragraph(text, "  ");
    app.record(Finding{subject, text});
  };
  for (const Task& task : requested_tasks(app, pipelines, {size})) {
    const std::vector<Result> rows = console.remember_rows([&] {
      return app.racer().race(*task.make_fixture(), line_up(machine, app.selector(), task.works, task.lineup),
                              {.sampling = brief});
    });
    if (rows.empty()) break;
    app.record_race(rows);
    console.print();
    console.heading(describe_work(rows[0]));
    print_race(console, rows);
    const std::string agreement = agreement_sentence(rows);
    conclude(describe_work(rows[0]), (agreement.empty() ? "" : agreement + " ") + winner_sentence(rows));
  }

  if (machine.has(Api::opencl) && machine.has(Api::opengl) && !console.interrupted()) {
    const std::vector<Result> rows =
        console.remember_rows([&] { return measure_usual_round_trip(app.racer(), brief); });
    app.record(rows);
    console.print();
    console.heading("Crossing between OpenGL and OpenCL");
    conclude("interop", crossing_verdict(rows));
  }
  console.print(
      "\nNext: `crosspass bench --help`, `crosspass study`, or `crosspass compare mine.frag mine.comp`.");
  return app.conclude();
}

}  // namespace crosspass
