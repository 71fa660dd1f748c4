#include <algorithm>
#include <memory>

#include "core/candidates.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "workloads/user/scope.hpp"
#include "workloads/user/user_planner.hpp"

namespace crosspass {
namespace {

/// What a workload's functions share.
struct Definition {
  Manifest manifest;
  std::optional<Workload> base;

  [[nodiscard]] const Workload* base_or_null() const { return base ? &*base : nullptr; }
};

/// A variant that draws at all counts as a fragment one.
Backend backend_of(const VariantSpec& spec) {
  return std::ranges::contains(spec.passes, Backend::gl_fragment, &PassSpec::backend)
             ? Backend::gl_fragment
             : spec.passes[0].backend;
}

/// A single dispatch whose grid follows from its group gets other groups to try, its own first.
std::vector<Tunable> tunables_for(const VariantSpec& spec, const Target& target) {
  std::vector<Tunable> tunables = spec.tunables;
  const PassSpec& pass = spec.passes[0];
  if (spec.passes.size() > 1 || pass.backend == Backend::gl_fragment || !pass.group.empty() ||
      std::ranges::contains(tunables, "group", &Tunable::name)) {
    return tunables;
  }
  Settings first{{"group", "1x1"}};
  for (const Tunable& tunable : tunables) first.set(tunable.name, tunable.values[0]);
  Tunable group{"group", "invocations in a group", {to_string(own_group(spec, target.problem, first))}};
  for (const char* other : {"8x8", "16x16", "32x4", "64x1", "256x1"}) {
    if (other != group.values[0]) group.values.emplace_back(other);
  }
  tunables.push_back(std::move(group));
  return tunables;
}

Variant make_variant(const std::shared_ptr<const Definition>& definition, const VariantSpec& spec) {
  std::vector<std::string> files;
  files.reserve(spec.passes.size());
  for (const PassSpec& pass : spec.passes) files.push_back(pass.source.files[0]);
  return {
      .name = spec.name,
      .summary = join(files, ", "),
      .backends = {backend_of(spec)},
      .tunables = [definition, &spec](const Target& target) { return tunables_for(spec, target); },
      .plan =
          [definition, &spec](const Target& target, const Settings& config) {
            return plan_user_variant(definition->manifest, definition->base_or_null(), spec, target, config);
          },
      .is_users = true,
  };
}

Settings complete(const Definition& definition, PixelFormat format, const Settings& given) {
  const Manifest& manifest = definition.manifest;
  if (manifest.format && format != *manifest.format) {
    bad_input("{} is written for {}, not {}", manifest.name, to_string(*manifest.format), to_string(format));
  }
  Settings all = manifest.parameters;
  for (const auto& [name, value] : given.values()) all.set(name, value);
  Settings inherited;
  for (const auto& [name, value] : all.values()) {
    if (definition.base && std::ranges::contains(definition.base->parameters, name, &Parameter::name)) {
      inherited.set(name, value);
    } else if (numbers_in(value).empty()) {
      bad_input("{} must be a number, or numbers joined by colons, not '{}'", name, value);
    }
  }
  if (definition.base) inherited = definition.base->complete(format, inherited);
  for (const auto& [name, value] : inherited.values()) all.set(name, value);
  return all;
}

}  // namespace

Workload make_workload(Manifest manifest) {
  std::optional<Workload> base =
      manifest.extends.empty() ? std::nullopt : std::optional(built_in_workload(manifest.extends));
  const auto definition =
      std::make_shared<const Definition>(Definition{std::move(manifest), std::move(base)});
  const Manifest& it = definition->manifest;

  Workload workload = definition->base.value_or(Workload());
  workload.name = it.name;
  workload.summary = it.summary;
  workload.extends = it.extends;
  workload.usual_format = it.format.value_or(formats::rgba8);
  workload.needs_usual_format = it.format.has_value();
  workload.usual_size = it.size;
  workload.sample_input = it.sample_input;
  workload.sample_output = it.sample_output;
  for (const auto& [name, value] : it.parameters.values()) {
    if (!std::ranges::contains(workload.parameters, name, &Parameter::name))
      workload.parameters.push_back({name, "default " + value});
  }
  workload.complete = [definition](PixelFormat format, const Settings& given) {
    return complete(*definition, format, given);
  };
  workload.inputs = [definition](const Problem& problem) {
    return manifest_shapes(definition->manifest, definition->base_or_null(), problem, Role::input);
  };
  workload.outputs = [definition](const Problem& problem) {
    return manifest_shapes(definition->manifest, definition->base_or_null(), problem, Role::output);
  };
  if (it.tolerance) workload.agreement = Tolerance{*it.tolerance};
  if (it.tolerance && definition->base) {
    workload.reference = [definition](const Problem& problem, std::span<const ConstImageView> inputs) {
      std::vector<Expected> outputs = definition->base->reference(problem, inputs);
      outputs[0].tolerance.absolute += *definition->manifest.tolerance;
      return outputs;
    };
  }

  auto position = workload.variants.begin();
  for (const VariantSpec& spec : it.variants) {
    if (std::ranges::contains(workload.variants, spec.name, &Variant::name)) {
      bad_input("{}: {} has a variant named '{}' already; give this one another 'name'", spec.passes[0].where,
                it.extends, spec.name);
    }
    position = workload.variants.insert(position, make_variant(definition, spec)) + 1;
  }
  for (const Variant& variant : std::span(workload.variants).first(it.variants.size())) {
    try {
      plan_variant(variant, typical_target(workload, variant.backends[0]));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported) throw;
    }
  }
  return workload;
}

}  // namespace crosspass
