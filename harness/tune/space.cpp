#include "harness/tune/space.hpp"

#include <algorithm>

namespace crosspass {
namespace {

/// All that a compiler is given, apart from the text, which is the variant's.
std::vector<Defines> defines_of(const Plan& plan) {
  std::vector<Defines> defines;
  for (const Pass& pass : plan.passes) {
    if (const auto* dispatch = std::get_if<Dispatch>(&pass.work)) defines.push_back(dispatch->kernel.defines);
    if (const auto* draw = std::get_if<Draw>(&pass.work)) defines.push_back(draw->kernel.defines);
  }
  return defines;
}

Family family_of(const Machine& machine, const Variant& variant, const Target& target, const Sweep& given) {
  Family family{{target.backend, *target.held_as}, &variant, tunables_of(variant, target)};
  Sweep sweep;
  for (Tunable& tunable : family.tunables) {
    if (given.contains(tunable.name)) tunable.values = given.at(tunable.name);
    sweep[tunable.name] = tunable.values;
  }

  std::map<std::vector<Defines>, std::size_t> programs;
  for (const Settings& settings : combinations(sweep)) {
    const Contender contender =
        make_contender(machine, target.problem, target.backend, variant, settings, {});
    if (contender.refusal) continue;
    const Plan& plan = contender.picks[0].candidate.plan;
    if (plan.layouts(Role::input).at(0).storage != target.held_as) continue;
    family.configs.push_back(
        {settings, programs.try_emplace(defines_of(plan), programs.size()).first->second});
  }

  const Settings usual =
      make_contender(machine, target.problem, target.backend, variant, {}, {}).picks[0].candidate.config;
  std::ranges::stable_partition(family.configs,
                                [&](const Config& config) { return config.settings == usual; });
  return family;
}

}  // namespace

std::vector<Family> families_of(const Machine& machine, const Workload& workload, const Problem& problem,
                                const Lineup& lineup) {
  std::multimap<std::size_t, Family> by_preference;
  for (const Backend backend : lineup.backends) {
    if (!machine.has(api_of(backend))) continue;
    for (const Storage input : {Storage::buffer, Storage::image}) {
      const Target target = target_for(machine, problem, backend, place_of(api_of(backend), input));
      std::size_t preference = 0;
      for (const Variant* variant : variants_by_preference(workload, target)) {
        if (!lineup.variants.empty() && !std::ranges::contains(lineup.variants, variant->name)) continue;
        Family family = family_of(machine, *variant, target, lineup.tunables);
        if (!family.configs.empty()) by_preference.emplace(preference++, std::move(family));
      }
    }
  }

  std::vector<Family> families;
  for (auto& [preference, family] : by_preference) families.push_back(std::move(family));
  return families;
}

}  // namespace crosspass
