#include <fmt/core.h>

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/tables.hpp"
#include "harness/studies/study.hpp"

namespace crosspass {

int study_command(App& app) {
  Console& console = app.console;
  const std::vector<Study> studies = all_studies();
  if (app.options.operands.empty()) {
    for (const Study& study : studies) console.paragraph(study.question, fmt::format("{:<20}", study.name));
    console.print("\nRun one with `crosspass study NAME`, or all with `crosspass study all`.");
    return exit_status::ok;
  }

  std::vector<const Study*> chosen;
  for (const std::string& name : app.options.operands) {
    const Study* named =
        lower_case(name) == "all" ? nullptr : &studies[choose_name(name, names_of(studies), "study")];
    for (const Study& study : studies) {
      if ((named == nullptr || named == &study) && !std::ranges::contains(chosen, &study))
        chosen.push_back(&study);
    }
  }
  const std::vector<Size> sizes = requested_sizes(app.options, {});
  if (sizes.size() > 1) bad_input("a study takes one size");
  const Sampling sampling = requested_sampling(app.options, {.budget = Seconds(0.1), .precision = 0.01});
  print_devices_in_use(app);

  const Size size = sizes.empty() ? usual_study_size(app.machine()) : sizes[0];
  for (const Study* study : chosen) {
    if (console.interrupted()) break;
    const std::vector<Result> rows =
        console.remember_rows([&] { return run_study(app.racer(), *study, size, app.backends(), sampling); });
    app.record(rows);
    console.print();
    console.heading(fmt::format("{} ({}): {}", study->name, to_string(size), study->question));
    print_grid(console, rows, &Result::setting, &Result::backend, "invalid");
    if (console.interrupted()) break;

    const std::string finding =
        rows.empty() ? "It has nothing to run on these backends." : study->finding(Times(rows));
    console.print();
    console.paragraph(finding);
    app.record(Finding{study->name, finding});
  }
  return app.conclude();
}

}  // namespace crosspass
