#include "harness/explain/diagnosis.hpp"

#include <algorithm>

#include "harness/explain/case.hpp"
#include "harness/measure/ranking.hpp"

namespace crosspass {

std::vector<Finding> diagnose(Racer& racer, Fixture& fixture, std::span<const Contender> contenders,
                              std::span<const Result> rows) {
  const auto contender_named = [&](const std::string& label) {
    const auto found = std::ranges::find(contenders, label, &Contender::label);
    return found != contenders.end() ? &*found : nullptr;
  };
  const std::vector<const Result*> order = ranked(rows);
  // Beside a user's kernels, the built-in ones are only there to be raced against.
  const bool has_users = std::ranges::any_of(fixture.works()[0].workload->variants, &Variant::is_users);

  std::vector<Finding> findings;
  for (const Result& row : rows) {
    if (row.status != Status::ok && row.status != Status::mismatch) continue;
    Case it{racer,
            fixture,
            *contender_named(row.label),
            row,
            order.empty() ? nullptr : order[0],
            contender_named(fixture.baseline())};
    if (has_users && fixture.works().size() == 1 && !it.is_users()) continue;
    for (const auto examine : {examine_output, examine_speed}) {
      if (racer.monitor().interrupted()) break;
      racer.monitor().progress("examining " + row.label);
      try {
        examine(it);
      } catch (const Error& error) {
        it.findings.push_back(std::string("An experiment on it failed: ") + error.what());
      }
    }
    for (std::string& text : it.findings) findings.push_back({row.label, std::move(text)});
  }
  return findings;
}

}  // namespace crosspass
