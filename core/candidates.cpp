#include "core/candidates.hpp"

#include <algorithm>
#include <ranges>

#include "core/fail.hpp"
#include "core/plan_check.hpp"

namespace crosspass {
namespace {

/// The first option that `plan` does not decline, or else the first refusal.
template <class Option, class PlanOne>
Candidate first_supported(const std::vector<Option>& options, const PlanOne& plan) {
  std::optional<std::string> refusal;
  for (const Option& option : options) {
    try {
      return plan(option);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported) throw;
      if (!refusal) refusal = error.what();
    }
  }
  unsupported("{}", refusal.value_or("there is nothing to run"));
}

}  // namespace

Target typical_target(const Workload& workload, Backend backend) {
  return {make_problem(workload, {workload.usual_size.value_or(Size{1920, 1080}), workload.usual_format}),
          backend,
          {.group_invocations = 1024, .shared_bytes = 48 << 10}};
}

bool has_backend(const Variant& variant, Backend backend) {
  return std::ranges::contains(variant.backends, backend);
}

std::vector<Tunable> tunables_of(const Variant& variant, const Target& target) {
  return variant.tunables ? variant.tunables(target) : std::vector<Tunable>{};
}

std::vector<Settings> configs_of(const Variant& variant, const Target& target, const Settings& fixed) {
  struct Ranked {
    Settings config;
    std::size_t distance = 0;
  };
  std::vector<Ranked> ranked(1);
  for (Tunable& tunable : tunables_of(variant, target)) {
    if (fixed.has(tunable.name)) tunable.values = {fixed.text(tunable.name)};
    for (const Ranked& partial : std::exchange(ranked, {})) {
      for (std::size_t i = 0; i < tunable.values.size(); ++i) {
        ranked.push_back({partial.config, partial.distance + i});
        ranked.back().config.set(tunable.name, tunable.values[i]);
      }
    }
  }
  std::ranges::stable_sort(ranked, {}, &Ranked::distance);
  return ranked | std::views::as_rvalue | std::views::transform(&Ranked::config) |
         std::ranges::to<std::vector>();
}

Candidate plan_variant(const Variant& variant, const Target& target, const Settings& fixed) {
  if (!has_backend(variant, target.backend)) {
    unsupported("'{}' has no kernel for {}", variant.name, to_string(target.backend));
  }
  return first_supported(configs_of(variant, target, fixed), [&](const Settings& config) {
    Plan plan = variant.plan(target, config);
    check_plan(plan, api_of(target.backend), target.limits);
    return Candidate{&variant, config, std::move(plan)};
  });
}

std::vector<const Variant*> variants_by_preference(const Workload& workload, const Target& target) {
  std::vector<const Variant*> variants;
  for (const Variant& variant : workload.variants) {
    if (!variant.approximate && has_backend(variant, target.backend)) variants.push_back(&variant);
  }
  std::ranges::stable_partition(
      variants, [&](const Variant* variant) { return !variant->suits || variant->suits(target); });
  return variants;
}

Candidate plan_default(const Workload& workload, const Target& target, const Settings& fixed) {
  std::vector<const Variant*> variants = variants_by_preference(workload, target);
  if (variants.empty()) unsupported("{} has no kernel for {}", workload.name, to_string(target.backend));

  for (const auto& setting : fixed.values()) {
    std::erase_if(variants, [&](const Variant* variant) {
      return !std::ranges::contains(tunables_of(*variant, target), setting.first, &Tunable::name);
    });
    if (variants.empty())
      unsupported("no variant for {} has a '{}'", to_string(target.backend), setting.first);
  }
  return first_supported(variants,
                         [&](const Variant* variant) { return plan_variant(*variant, target, fixed); });
}

bool compiler_may_refuse(const Plan& plan) {
  return std::ranges::any_of(plan.passes, [](const Pass& pass) {
    const auto* dispatch = std::get_if<Dispatch>(&pass.work);
    return dispatch != nullptr && dispatch->kernel.must_not_spill;
  });
}

std::vector<Candidate> stand_ins_for(const Candidate& refused, const Workload& workload,
                                     const Target& target) {
  std::vector<Candidate> stand_ins;
  const auto add = [&](const Variant& variant, const Settings& fixed) {
    return !attempt([&] { stand_ins.push_back(plan_variant(variant, target, fixed)); });
  };
  for (const Tunable& tunable : tunables_of(*refused.variant, target)) {
    for (const std::string& value : tunable.values) {
      Settings config = refused.config;
      config.set(tunable.name, value);
      if (config != refused.config && add(*refused.variant, config)) break;
    }
  }
  for (const Variant* variant : variants_by_preference(workload, target)) {
    if (variant != refused.variant && add(*variant, {})) break;
  }
  return stand_ins;
}

}  // namespace crosspass
