#include "harness/measure/lineup.hpp"

#include <algorithm>
#include <ranges>

#include "core/fail.hpp"

namespace crosspass {
namespace {

constexpr std::size_t max_combinations = 10'000;

void check_count(std::size_t count) {
  if (count > max_combinations) bad_input("that is past the limit of {} combinations", max_combinations);
}

Contender refused(std::string label, Pick pick, const Placement& placement, const Error& error) {
  if (error.code() != ErrorCode::unsupported) throw Error(error);
  return {std::move(label), {std::move(pick)}, placement, error};
}

Sweep sweep_for(const Variant& variant, const Target& target, const Sweep& all) {
  Sweep own;
  for (const Tunable& tunable : tunables_of(variant, target)) {
    if (const auto values = all.find(tunable.name); values != all.end()) own.insert(*values);
  }
  return own;
}

/// A user's workload leaves out the backends that it has nothing for, unless that is all of them. With no
/// reference, the backend of its first variant comes first, so that this becomes the baseline.
std::vector<Backend> backends_for(const Workload& workload, const Lineup& lineup) {
  std::vector<Backend> backends = lineup.backends;
  std::erase_if(backends, [&](Backend backend) {
    return std::ranges::none_of(workload.variants,
                                [&](const Variant& variant) { return has_backend(variant, backend); });
  });
  if (backends.empty()) return lineup.backends;
  if (!workload.reference)
    std::ranges::stable_partition(
        backends, [&](Backend backend) { return has_backend(workload.variants[0], backend); });
  return backends;
}

/// Lines up one stage on one backend.
class Entrants {
 public:
  Entrants(Machine& machine, Selector& selector, const Work& work, Backend backend, const Lineup& lineup,
           const Placement& placement)
      : machine_(machine),
        selector_(selector),
        work_(work),
        backend_(backend),
        lineup_(lineup),
        placement_(placement) {}

  std::vector<Contender> list() {
    const std::string name = to_string(backend_);
    std::vector<const Variant*> listed;
    bool named_here = false;
    for (const Variant& variant : work_.workload->variants) {
      const bool named = std::ranges::contains(lineup_.variants, variant.name);
      named_here |= named;
      const bool wanted = variant.approximate ? lineup_.approximate && (named || lineup_.variants.empty())
                                              : named || lineup_.all_variants ||
                                                    (variant.is_users && lineup_.variants.empty());
      if (wanted && has_backend(variant, backend_)) listed.push_back(&variant);
    }

    std::vector<Contender> contenders;
    try {
      target_ = target_for(machine_, work_.problem, backend_, placement_.input);
      if (named_here && listed.empty()) unsupported("it has no kernel for the variant that was asked for");
      const bool has_users = std::ranges::any_of(listed, &Variant::is_users);
      if (!named_here && !lineup_.all_variants && !has_users) contenders = selected();
      if (!named_here && !lineup_.all_variants && has_users) add_built_in_rival(listed);
      for (const Variant* variant : listed)
        contenders.append_range(
            swept(*variant, variant->is_users ? variant->name : name + "/" + variant->name) |
            std::views::as_rvalue);
      if (contenders.empty()) unsupported("{} has no kernel for {}", work_.workload->name, name);
    } catch (const Error& error) {
      contenders.push_back(refused(name, {backend_}, placement_, error));
    }
    return contenders;
  }

 private:
  [[nodiscard]] std::vector<Contender> swept(const Variant& variant, const std::string& name) const {
    std::vector<Contender> contenders;
    for (const Settings& fixed : combinations(sweep_for(variant, target_, lineup_.tunables))) {
      contenders.push_back(make_contender(machine_, work_.problem, backend_, variant, fixed,
                                          fixed.empty() ? name : name + "/" + to_string(fixed), placement_));
    }
    return contenders;
  }

  /// A workload that extends a built-in one races that one's default too.
  void add_built_in_rival(std::vector<const Variant*>& listed) const {
    for (const Variant* variant : variants_by_preference(*work_.workload, target_)) {
      if (variant->is_users ||
          make_contender(machine_, work_.problem, backend_, *variant, {}, {}, placement_).refusal)
        continue;
      return listed.push_back(variant);
    }
  }

  /// A sweep compares values only within one variant: the most preferred of those that can run the most.
  std::vector<Contender> selected() {
    std::vector<Contender> best;
    std::pair<std::size_t, std::ptrdiff_t> best_merit;
    for (const Variant* variant : variants_by_preference(*work_.workload, target_)) {
      const std::size_t names = sweep_for(*variant, target_, lineup_.tunables).size();
      if (names == 0) continue;
      std::vector<Contender> contenders = swept(*variant, to_string(backend_));
      const std::pair merit(
          names, std::ranges::count_if(contenders, [](const Contender& it) { return !it.refusal; }));
      if (merit > best_merit) std::tie(best, best_merit) = std::pair(std::move(contenders), merit);
    }
    if (!best.empty()) return best;

    std::vector<Pick> ranked;
    for (Option& option : selector_.options_on(backend_, *work_.workload, work_.problem, placement_))
      ranked.push_back({backend_, std::move(option.candidate), to_string(option.choice.basis)});
    Pick first = std::move(ranked[0]);
    if (compiler_may_refuse(first.candidate.plan)) first.stand_ins.assign(ranked.begin() + 1, ranked.end());
    return {{to_string(backend_), {std::move(first)}, placement_}};
  }

  Machine& machine_;
  Selector& selector_;
  const Work& work_;
  Backend backend_;
  const Lineup& lineup_;
  Placement placement_;
  Target target_;
};

}  // namespace

std::vector<Settings> combinations(const Sweep& sweep) {
  std::vector<Settings> all(1);
  for (const auto& [name, values] : sweep) {
    check_count(all.size() * values.size());
    for (const Settings& partial : std::exchange(all, {})) {
      for (const std::string& value : values) all.emplace_back(partial).set(name, value);
    }
  }
  return all;
}

Contender make_contender(const Machine& machine, const Problem& problem, Backend backend,
                         const Variant& variant, const Settings& fixed, std::string label,
                         const Placement& placement) {
  const std::string basis = fixed.empty() ? "default" : "given";
  try {
    Candidate candidate =
        plan_variant(variant, target_for(machine, problem, backend, placement.input), fixed);
    return {label, {{backend, std::move(candidate), basis}}, placement};
  } catch (const Error& error) {
    return refused(std::move(label), {backend, {&variant, fixed}, basis}, placement, error);
  }
}

std::vector<Contender> line_up(Machine& machine, Selector& selector, std::span<const Work> works,
                               const Lineup& lineup) {
  std::vector<Contender> contenders{{.placement = lineup.placement}};
  for (const Work& work : works) {
    std::vector<Contender> longer;
    for (const Contender& start : contenders) {
      // A later stage takes its input where the one before leaves it.
      Placement placement = lineup.placement;
      if (&work != &works.back()) placement.output.reset();
      if (!start.picks.empty() && !start.refusal) {
        const Pick& before = start.picks.back();
        placement.input =
            place_of(api_of(before.backend), before.candidate.plan.layouts(Role::output).at(0).storage);
      }
      for (const Backend backend : backends_for(*work.workload, lineup)) {
        for (Contender& next : Entrants(machine, selector, work, backend, lineup, placement).list()) {
          Contender& joined = longer.emplace_back(start);
          joined.label += (start.picks.empty() ? "" : "+") + next.label;
          joined.picks.push_back(std::move(next.picks[0]));
          if (!joined.refusal) joined.refusal = next.refusal;
          check_count(longer.size());
        }
      }
    }
    contenders = std::move(longer);
  }
  return contenders;
}

}  // namespace crosspass
