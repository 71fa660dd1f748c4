#pragma once

#include <vector>

#include "crosspass/workload.hpp"

// From a workload's variants and tunables to plans that fit a device.
namespace crosspass {

/// A variant with a value for each of its tunables, and the checked plan that they give.
struct Candidate {
  const Variant* variant = nullptr;
  Settings config;
  Plan plan;
};

/// For asking a variant about itself where no device is at hand.
Target typical_target(const Workload& workload, Backend backend);

bool has_backend(const Variant& variant, Backend backend);
std::vector<Tunable> tunables_of(const Variant& variant, const Target& target);

/// Every combination of the tunables' values, the likeliest first. A tunable in `fixed` keeps that value.
std::vector<Settings> configs_of(const Variant& variant, const Target& target, const Settings& fixed = {});

/// The likeliest config that fits the device, with the values in `fixed`. If none does, it throws the
/// likeliest one's `unsupported`.
Candidate plan_variant(const Variant& variant, const Target& target, const Settings& fixed = {});

/// The exact variants for the target's backend, in the order that they are tried without tuning.
std::vector<const Variant*> variants_by_preference(const Workload& workload, const Target& target);

/// The first of those that has every tunable in `fixed` and fits the device. Throws `unsupported`.
Candidate plan_default(const Workload& workload, const Target& target, const Settings& fixed = {});

/// Whether a plan that fits the device's limits may still be refused once it is compiled.
bool compiler_may_refuse(const Plan& plan);

/// What to try then, in order: the same config with each tunable's next value, and the next variant.
std::vector<Candidate> stand_ins_for(const Candidate& refused, const Workload& workload,
                                     const Target& target);

}  // namespace crosspass
