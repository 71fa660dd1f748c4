// `tune` and `select`.
#include <algorithm>

#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/table.hpp"
#include "harness/cli/tables.hpp"
#include "harness/tune/tuner.hpp"
#include "library/json_file.hpp"

namespace crosspass {
namespace {

namespace fs = std::filesystem;

std::vector<Stages> single_workloads(App& app) {
  std::vector<Stages> pipelines = requested_pipelines(app);
  if (std::ranges::any_of(pipelines, [](const Stages& stages) { return stages.size() > 1; })) {
    bad_input("`{}` takes workloads one by one; `bench` races a pipeline's placements", app.options.command);
  }
  return pipelines;
}

/// The file that will be added to, once it is known that it can be. Empty for "none".
fs::path tuning_destination(const App& app) {
  if (lower_case(app.options.tuning) == "none") return {};
  const fs::path path = app.tuning_path().value_or(default_tuning_path());
  if (path.empty()) bad_input("there is no home folder for the tuning file; name one with --tuning");
  std::error_code ignored;
  if (!app.tuning_path()) fs::create_directories(path.parent_path(), ignored);
  check_writable(path);
  if (fs::exists(path, ignored)) load_tuning(path);
  return path;
}

void print_outcome(Console& console, const TuneOutcome& outcome, Seconds time) {
  Table table({"size", "backend", "input", "variant", "config", "time"}, 5);
  std::vector<Result> winners = outcome.winners;
  std::ranges::stable_sort(winners, {},
                           [](const Result& row) { return std::pair(row.size.area(), row.time()); });
  Size previous;
  for (const Result& row : winners) {
    table.add({std::exchange(previous, row.size) == row.size ? "" : to_string(row.size), row.backend,
               row.input_on, row.variant, to_string(row.config), format_time(row.time())});
  }
  for (const Result& row : outcome.failures)
    table.add({to_string(row.size)}, row.label + " " + describe_failure(row));
  if (!table.empty()) console.print(table.text());
  console.print(fmt::format("Tried {} of {} configs in {:.0f} s{}.", outcome.tried, outcome.possible,
                            time.count(),
                            outcome.complete        ? ""
                            : console.interrupted() ? ", until the interrupt"
                                                    : ", until the budget ran out"));
}

Json to_json(const Choice& choice) {
  return {{"backend", to_string(choice.backend)},
          {"variant", choice.variant},
          {"config", to_json(choice.config)},
          {"route", choice.route ? Json(to_string(*choice.route)) : Json()},
          {"predicted_time", choice.predicted_time ? Json(rounded(*choice.predicted_time)) : Json()},
          {"basis", to_string(choice.basis)}};
}

void print_selection(Console& console, const Selection& selection) {
  Table table({"", "backend", "variant", "config", "route", "basis", "predicted"}, 6);
  const auto add = [&](const std::string& role, const Choice& choice) {
    table.add({role, to_string(choice.backend), choice.variant, to_string(choice.config),
               choice.route ? to_string(*choice.route) : "", to_string(choice.basis),
               choice.predicted_time ? format_time(*choice.predicted_time) : ""});
  };
  add("use", selection);
  if (selection.runner_up) add("runner-up", *selection.runner_up);
  console.print(table.text());
  console.paragraph(selection.reason +
                    (selection.basis == Basis::defaults ? ". `crosspass tune` would measure it." : "."));
}

}  // namespace

int tune_command(App& app) {
  const std::vector<Stages> pipelines = single_workloads(app);
  const std::vector<Sorted> settings = requested_settings(app, pipelines);
  std::vector<std::pair<const Workload*, TuneOptions>> searches;
  for (std::size_t i = 0; i < pipelines.size(); ++i) {
    const Workload& workload = *pipelines[i][0];
    for (const PixelFormat format : requested_formats(app.options, workload)) {
      for (const Settings& parameters : combinations(settings[i].parameters)) {
        make_problem(workload, {{1, 1}, format}, parameters);
        const std::vector<Size> sizes = requested_sizes(
            app.options, workload.usual_size ? std::vector{*workload.usual_size} : std::vector<Size>());
        searches.emplace_back(&workload, TuneOptions{format, parameters, sizes, settings[i].lineup});
      }
    }
  }
  const fs::path path = tuning_destination(app);
  print_devices_in_use(app);

  Console& console = app.console;
  const Seconds budget =
      app.options.budget ? Seconds(*app.options.budget) : TuneOptions().budget * searches.size();
  bool found_any = false;
  for (std::size_t i = 0; i < searches.size() && !console.interrupted(); ++i) {
    auto& [workload, options] = searches[i];
    const Seconds start = console.elapsed();
    options.budget = (budget - start) / (searches.size() - i);
    options.exhaustive = app.options.exhaustive;
    const TuneOutcome outcome = tune(app.racer(), *workload, options);
    if (!outcome.winners.empty() && !path.empty()) add_to_tuning_file(path, outcome.tuning);
    found_any |= !outcome.winners.empty();

    const Problem problem = make_problem(*workload, {{1, 1}, options.format}, options.parameters);
    console.print();
    console.heading(fmt::format(
        "{}, {}", describe_problem({.workload = workload->name, .parameters = problem.parameters}),
        to_string(options.format)));
    print_outcome(console, outcome, console.elapsed() - start);
    app.record_race(outcome.winners);
    app.record(outcome.failures);
  }
  if (found_any && !path.empty()) console.print("\nSaved to " + path.string());
  return app.conclude();
}

int select_command(App& app) {
  const std::vector<Task> tasks = requested_tasks(app, single_workloads(app), {{1920, 1080}});
  if (!tasks[0].lineup.tunables.empty())
    bad_input("`select` chooses the tunables itself, so '{}' cannot be set",
              tasks[0].lineup.tunables.begin()->first);

  Json answers = Json::array();
  for (const Task& task : tasks) {
    const auto& [workload, problem] = task.works[0];
    const Placement& placement = task.lineup.placement;
    const Selection selection = app.selector().explain(
        app.selector().rank(task.lineup.backends, *workload, problem, placement), placement);
    if (&task != tasks.data()) app.console.print();
    app.console.heading(describe_work({.workload = workload->name,
                                       .parameters = problem.parameters,
                                       .size = problem.shape.size,
                                       .pixel_format = to_string(problem.shape.format),
                                       .input_on = placement.input ? to_string(*placement.input) : "",
                                       .output_on = placement.output ? to_string(*placement.output) : ""}));
    print_selection(app.console, selection);

    Json& answer = answers.emplace_back(to_json(selection));
    answer.update({{"time_unit", "us"},
                   {"reason", selection.reason},
                   {"runner_up", selection.runner_up ? to_json(*selection.runner_up) : Json()},
                   {"workload", workload->name},
                   {"parameters", to_json(problem.parameters)},
                   {"width", problem.shape.size.width},
                   {"height", problem.shape.size.height},
                   {"pixel_format", to_string(problem.shape.format)}});
  }
  if (!app.options.json.empty())
    app.console.write_data(app.options.json, write_json(answers.size() == 1 ? answers[0] : answers, 1));
  return exit_status::ok;
}

}  // namespace crosspass
