#pragma once

#include <map>

#include "harness/verify/trial.hpp"
#include "library/selector.hpp"

namespace crosspass {

/// Values to try for each of some names.
using Sweep = std::map<std::string, std::vector<std::string>>;

/// Every combination of a sweep's values. An empty sweep has one.
std::vector<Settings> combinations(const Sweep& sweep);

/// Which contenders the user asked for.
struct Lineup {
  std::vector<Backend> backends{std::begin(all_backends), std::end(all_backends)};
  std::vector<std::string> variants;  ///< If empty, each backend's selected one.
  bool all_variants = false;
  bool approximate = false;  ///< Adds the approximate variants.
  Sweep tunables;
  Placement placement;
};

/// For a pipeline, every placement of its stages on the backends. One that cannot be planned carries its
/// refusal. A value that is wrong on any device throws `bad_input`.
std::vector<Contender> line_up(Machine& machine, Selector& selector, std::span<const Work> works,
                               const Lineup& lineup);

/// A contender with one stage, of one variant.
Contender make_contender(const Machine& machine, const Problem& problem, Backend backend,
                         const Variant& variant, const Settings& fixed, std::string label,
                         const Placement& placement = {});

}  // namespace crosspass
