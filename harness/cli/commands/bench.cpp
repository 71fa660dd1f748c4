// `bench` and `verify`, which is a bench that stops before the clock starts.
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "harness/cli/commands/commands.hpp"
#include "harness/cli/diff_image.hpp"
#include "harness/cli/table.hpp"
#include "harness/cli/tables.hpp"
#include "harness/explain/diagnosis.hpp"
#include "harness/measure/ranking.hpp"

namespace crosspass {
namespace {

/// A task's contenders with their rows, and what they ran on.
struct Heat {
  std::unique_ptr<Fixture> fixture;
  std::vector<Contender> contenders;
  std::vector<Result> rows;
};

/// Remembered rows come without the outputs that they were held to.
void restore_baseline(Racer& racer, Heat& heat) {
  if (!heat.fixture->baseline().empty()) return;
  for (const Result& row : heat.rows) {
    if (row.baseline != row.label) continue;
    const Contender& baseline = *std::ranges::find(heat.contenders, row.label, &Contender::label);
    racer.race(*heat.fixture, {&baseline, 1}, {.timed = false});
  }
}

Heat run_task(App& app, const Task& task, RaceOptions options, DiffImage& diff_image) {
  options.max_error = app.options.max_error.value_or(0);
  Heat heat{nullptr, line_up(app.machine(), app.selector(), task.works, task.lineup)};
  app.console.progress("making the input");
  heat.fixture = task.make_fixture();
  heat.rows =
      app.console.remember_rows([&] { return app.racer().race(*heat.fixture, heat.contenders, options); });
  restore_baseline(app.racer(), heat);
  app.record_race(heat.rows);
  diff_image.write_if_first(app, *heat.fixture, heat.contenders, heat.rows);
  return heat;
}

/// A line for each contender, over all sizes and contents of one problem.
void print_agreement(Console& console, std::span<const Result> rows) {
  std::vector<std::string> labels;
  for (const Result& row : rows) {
    if (!std::ranges::contains(labels, row.label)) labels.push_back(row.label);
  }
  Table table({"", ""}, 2);
  for (const std::string& label : labels) {
    std::vector<const Result*> own;
    for (const Result& row : rows) {
      if (row.label == label) own.push_back(&row);
    }
    const auto passed = std::ranges::count(own, Status::ok, &Result::status);
    const double max_error = std::ranges::max(own, {}, &Result::max_error)->max_error;
    const std::string verdict = own[0]->baseline.empty()    ? "correct"
                                : own[0]->baseline == label ? "the baseline"
                                                            : "agrees";
    if (passed != 0) {
      table.add({label},
                fmt::format("{} in {} of {} cases{}", verdict, passed, own.size(),
                            max_error > 0 ? fmt::format(", largest difference {:.3g}", max_error) : ""));
    }
    std::string previous;
    for (const Result* row : own) {
      if (row->status == Status::ok || std::exchange(previous, row->reason) == row->reason) continue;
      const bool everywhere = std::ranges::count(own, row->reason, &Result::reason) == std::ssize(own);
      table.add({label}, (everywhere ? "" : fmt::format("at {} {}, ", to_string(row->size), row->content)) +
                             describe_failure(*row));
    }
  }
  console.print(table.text());
}

}  // namespace

Sampling requested_sampling(const Options& options, Sampling defaults) {
  if (options.budget) defaults.budget = Seconds(*options.budget);
  return defaults;
}

void bench_tasks(App& app, std::span<const Task> tasks, bool explain) {
  const Options& options = app.options;
  Console& console = app.console;
  DiffImage diff_image(options.diff_image);
  static_cast<void>(app.selector());
  print_devices_in_use(app);
  for (const Task& task : tasks) {
    const RaceOptions race{.detailed = true,
                           .cold = options.cold,
                           .per_pass = options.per_pass,
                           .sampling = requested_sampling(options)};
    const auto [fixture, contenders, rows] = run_task(app, task, race, diff_image);
    if (rows.empty()) break;

    const std::string work = describe_work(rows[0]);
    console.print();
    console.heading(work);
    print_race(console, rows);
    print_configs(console, rows);
    print_steps(console, rows);
    print_logs(console, rows);

    const std::string agreement = agreement_sentence(rows);
    const std::string verdict = (agreement.empty() ? "" : agreement + " ") + winner_sentence(rows);
    console.print();
    console.paragraph(verdict);
    app.record(Finding{work, verdict});

    if (!explain || console.interrupted()) continue;
    const Results diagnosis = console.remember(
        [&] { return Results{.findings = diagnose(app.racer(), *fixture, contenders, rows)}; });
    for (const Finding& finding : diagnosis.findings) {
      console.print();
      console.paragraph(finding.subject + ": " + finding.text, "- ");
      app.record(Finding{work + ", " + finding.subject, finding.text});
    }
  }
}

int bench_command(App& app) {
  bench_tasks(app, requested_tasks(app, requested_pipelines(app), {{1920, 1080}}), app.options.explain);
  return app.conclude();
}

int verify_command(App& app) {
  // Smaller than any group, narrower than any radius, and a multiple of nothing.
  std::vector<Task> tasks =
      requested_tasks(app, requested_pipelines(app), {{641, 479}, {37, 1}, {1, 37}, {1, 1}});
  DiffImage diff_image(app.options.diff_image);
  print_devices_in_use(app);

  std::vector<Result> all;
  for (auto task = tasks.begin(); task != tasks.end() && !app.console.interrupted();) {
    const auto same_problem = [&first = task->works](const Task& other) {
      return std::ranges::equal(first, other.works, [](const Work& a, const Work& b) {
        return a.workload == b.workload && a.problem.parameters == b.problem.parameters &&
               a.problem.shape.format == b.problem.shape.format;
      });
    };
    std::vector<Result> rows;
    for (; task != tasks.end() && same_problem(*task) && !app.console.interrupted(); ++task) {
      task->lineup.all_variants = task->lineup.variants.empty();
      rows.append_range(run_task(app, *task, {.timed = false}, diff_image).rows | std::views::as_rvalue);
    }
    if (rows.empty()) break;
    app.console.print();
    app.console.heading(fmt::format("{}, {}", describe_problem(rows[0]), rows[0].pixel_format));
    print_agreement(app.console, rows);
    print_logs(app.console, rows);
    all.append_range(rows);
  }

  const auto count = [&](Status status) { return std::ranges::count(all, status, &Result::status); };
  app.console.print(fmt::format("\n{} cases passed, {} mismatched, {} failed, and {} were not supported.",
                                count(Status::ok), count(Status::mismatch), count(Status::error),
                                count(Status::unsupported)));
  return app.conclude();
}

}  // namespace crosspass
