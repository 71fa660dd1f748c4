// How near `select` comes to the best, on sizes and placements that were not tuned. Each option that it
// ranked is raced, and each that comes near meets the selected one in a duel. Usage: selection_accuracy
// [TUNING_FILE]
#include <fmt/core.h>

#include <algorithm>

#include "bench/duel.hpp"
#include "harness/cli/table.hpp"
#include "harness/measure/cpu_pinning.hpp"
#include "harness/measure/race.hpp"
#include "library/selector.hpp"

namespace crosspass {
namespace {

using enum Place;

struct Probe {
  const char* workload;
  Size size;  ///< A third of it on a CPU.
  Place input;
  Place output;
};

constexpr Probe probes[] = {
    {"blur", {640, 480}, gl_texture, gl_texture},
    {"blur", {1280, 720}, host, host},
    {"blur", {2560, 1440}, gl_texture, gl_texture},
    {"blur", {3000, 2000}, gl_buffer, gl_buffer},
    {"blur", {4000, 3000}, cl_buffer, cl_buffer},
    {"blur", {1001, 999}, cl_image, cl_image},
    {"blur", {5120, 2880}, gl_texture, cl_buffer},
    {"blur", {7680, 4320}, gl_texture, gl_texture},
    {"blur", {800, 600}, cl_buffer, gl_texture},
    {"blur", {6000, 4000}, host, gl_texture},
    {"blur", {2048, 2048}, gl_buffer, host},
    {"blur", {7001, 5003}, gl_buffer, gl_buffer},
    {"histogram", {720, 576}, gl_texture, gl_buffer},
    {"histogram", {2560, 1440}, gl_texture, host},
    {"histogram", {4096, 4096}, cl_buffer, host},
    {"histogram", {1366, 768}, host, host},
    {"histogram", {6000, 4000}, cl_image, cl_buffer},
    {"histogram", {5120, 2880}, gl_buffer, gl_buffer},
    {"histogram", {3001, 2001}, gl_texture, cl_buffer},
    {"histogram", {7680, 4320}, host, gl_buffer},
};

double measure(Racer& racer, Selector& selector, const Probe& probe, Table& table) {
  const bool on_cpu = racer.machine().uses_cpu();
  const Workload workload = built_in_workload(probe.workload);
  const Size size = on_cpu ? Size{probe.size.width / 3, probe.size.height / 3} : probe.size;
  Fixture fixture({{&workload, make_problem(workload, {size, formats::rgba8})}}, Pattern::natural);
  const Placement placement{probe.input, probe.output};

  const std::vector<Option> options =
      selector.rank(all_backends, workload, fixture.works()[0].problem, placement);
  std::vector<Contender> contenders;
  for (const auto& [choice, candidate, grounds] : options) {
    const std::string label =
        fmt::format("{}/{}/{}", to_string(choice.backend), choice.variant, to_string(choice.config));
    if (!std::ranges::contains(contenders, label, &Contender::label))
      contenders.push_back({label, {{choice.backend, candidate}}, placement});
  }
  const std::vector<Result> rows = racer.race(
      fixture, contenders, {.sampling = {.budget = Seconds(on_cpu ? 0.2 : 0.03), .precision = 0.01}});
  if (!rows[0].is_timed()) throw std::runtime_error(rows[0].name + ": " + rows[0].reason);

  const double near = rows[0].time() * (on_cpu ? 2 : 1.1);
  double loss = 0;
  std::string best;
  for (std::size_t rival = 1; rival < rows.size(); ++rival) {
    if (!rows[rival].is_timed() || rows[rival].time() > near) continue;
    const double behind = time_ratio(racer, fixture, contenders[0], contenders[rival]) - 1;
    if (behind > loss) std::tie(loss, best) = std::pair(behind, rows[rival].label);
  }
  const std::optional<double> predicted = options[0].choice.predicted_time;
  table.add({workload.name, to_string(size), to_string(probe.input), to_string(probe.output),
             rows[0].backend + "/" + rows[0].variant, predicted ? format_time(*predicted) : "",
             format_time(rows[0].time()), fmt::format("{:.1f}%", 100 * loss)},
            loss > 0.02 ? best : "");
  return loss;
}

}  // namespace
}  // namespace crosspass

int main(int count, char** arguments) try {
  using namespace crosspass;
  pin_cpu_driver_threads();
  Machine machine({});
  Monitor monitor;
  Racer racer(machine, monitor);
  Selector selector(
      machine, open_tunings(count > 1 ? std::optional<std::filesystem::path>(arguments[1]) : std::nullopt));
  Table table({"workload", "size", "from", "to", "selected", "predicted", "measured", "over the best"}, 5);
  double worst = 0;
  for (const Probe& probe : probes) worst = std::max(worst, measure(racer, selector, probe, table));
  fmt::print("{}\n\nAt worst, the selected choice takes {:.1f}% longer than the best.\n", table.text(),
             100 * worst);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "selection_accuracy: %s\n", error.what());
  return 1;
}
