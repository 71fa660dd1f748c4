// How near the tuner's search comes to an exhaustive one. Their picks are raced side by side, since the times
// in the two files are from different runs. Usage: tuning_accuracy SEARCHED_FILE EXHAUSTIVE_FILE
#include <fmt/core.h>

#include <algorithm>

#include "bench/duel.hpp"
#include "harness/cli/table.hpp"
#include "harness/measure/cpu_pinning.hpp"
#include "harness/measure/lineup.hpp"
#include "harness/measure/race.hpp"

namespace crosspass {
namespace {

std::vector<TunedKernel> kernels_in(const char* file) {
  std::vector<TunedKernel> kernels;
  for (const TunedDevice& device : load_tuning(file).devices) kernels.append_range(device.kernels);
  return kernels;
}

double measure(Racer& racer, const TunedKernel& searched, const TunedKernel& best, Table& table) {
  const Workload workload = built_in_workload(best.workload);
  std::vector<Contender> contenders;
  for (const TunedKernel* kernel : {&searched, &best}) {
    const std::string label = kernel->variant + "/" + to_string(kernel->config);
    if (!contenders.empty() && contenders[0].label == label) continue;
    contenders.push_back(make_contender(
        racer.machine(), best.problem, best.backend,
        *std::ranges::find(workload.variants, kernel->variant, &Variant::name), kernel->config, label));
  }

  double loss = 0;
  if (contenders.size() == 2) {
    Fixture fixture({{&workload, best.problem}}, Pattern::natural);
    loss = time_ratio(racer, fixture, contenders[0], contenders[1]) - 1;
  }
  table.add({to_string(best.problem.shape.size), to_string(best.backend), to_string(best.input_on),
             format_time(best.time), fmt::format("{:.1f}%", 100 * loss)},
            contenders.size() == 2 ? contenders[0].label + " against " + contenders[1].label : "the same");
  return loss;
}

}  // namespace
}  // namespace crosspass

int main(int count, char** arguments) try {
  using namespace crosspass;
  if (count != 3) throw std::runtime_error("name two tuning files: the search's, and the exhaustive one");
  pin_cpu_driver_threads();
  Machine machine({});
  Monitor monitor;
  Racer racer(machine, monitor);
  const std::vector<TunedKernel> searched = kernels_in(arguments[1]);
  const auto key = [](const TunedKernel& it) {
    return std::tie(it.workload, it.problem, it.backend, it.input_on);
  };

  Table table({"size", "backend", "input", "exhaustive", "search over it"}, 3);
  double worst = 0;
  for (const TunedKernel& best : kernels_in(arguments[2])) {
    const auto match = std::ranges::find(searched, key(best), key);
    if (match == searched.end())
      throw std::runtime_error("the search has no entry for " + to_string(best.input_on) + " at " +
                               to_string(best.problem.shape.size));
    worst = std::max(worst, measure(racer, *match, best, table));
  }
  fmt::print("{}\n\nAt worst, the search's pick takes {:.1f}% longer.\n", table.text(), 100 * worst);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "tuning_accuracy: %s\n", error.what());
  return 1;
}
