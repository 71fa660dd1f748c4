#include "library/selector.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

/// Data crosses only for a gain larger than a prediction's usual error.
constexpr double crossing_handicap = 1.03;

bool crosses_at(Backend backend, std::optional<Place> place) {
  return place && api_of(*place).value_or(api_of(backend)) != api_of(backend);
}

bool alike(const DeviceInfo& a, const DeviceInfo& b) {
  const auto [fewer, more] = std::minmax(a.limits.compute_units, b.limits.compute_units);
  return a.vendor == b.vendor && a.kind == b.kind && more <= 2 * fewer;
}

/// One backend's rows for a problem at any size, by where they take their input.
using Tracks = std::map<Place, std::vector<const TunedKernel*>>;

Tracks tracks_for(const TunedDevice& device, const Workload& workload, const Target& target) {
  Tracks tracks;
  for (const TunedKernel& row : device.kernels) {
    if (row.workload == workload.name && row.backend == target.backend &&
        row.problem.shape.format == target.problem.shape.format &&
        row.problem.parameters == target.problem.parameters) {
      tracks[row.input_on].push_back(&row);
    }
  }
  return tracks;
}

/// The config tuned at the nearest size, if it can run this one.
std::optional<Option> tuned_option(const std::vector<const TunedKernel*>& track, const Workload& workload,
                                   const Target& target, const std::string& difference) {
  const Size size = target.problem.shape.size;
  const TunedKernel& nearest = *std::ranges::min(track, {}, [&](const TunedKernel* row) {
    const Size tuned = row->problem.shape.size;
    return std::pair(std::abs(std::log(static_cast<double>(tuned.area()) / static_cast<double>(size.area()))),
                     tuned != size);
  });
  const auto variant = std::ranges::find(workload.variants, nearest.variant, &Variant::name);
  if (variant == workload.variants.end() || variant->approximate) return std::nullopt;

  Option option;
  try {
    option.candidate = plan_variant(*variant, target, nearest.config);
  } catch (const Error&) {
    return std::nullopt;
  }
  Curve times;
  for (const TunedKernel* row : track) times[row->problem.shape.size.area()] = row->time;
  const bool exact = nearest.problem.shape.size == size;
  option.choice = {target.backend,
                   variant->name,
                   option.candidate.config,
                   std::nullopt,
                   exact ? nearest.time : interpolate(times, size.area()),
                   exact ? Basis::measured : Basis::interpolated};
  option.grounds = exact ? "tuned on this device"
                         : fmt::format("tuned on this device at {}", to_string(nearest.problem.shape.size));

  const bool same_source = nearest.source_hash == source_hash(option.candidate.plan);
  if (!difference.empty() || !same_source) {
    option.choice.basis = Basis::similar;
    option.grounds = "tuned " + (difference.empty() ? "before its kernel changed" : difference);
  }
  return option;
}

double cost(const Option& option, const Placement& placement) {
  if (!option.choice.predicted_time) return INFINITY;
  return *option.choice.predicted_time * (crosses(option.choice.backend, placement) ? crossing_handicap : 1);
}

}  // namespace

std::string to_string(Basis basis) {
  constexpr const char* names[] = {"measured", "interpolated", "similar", "default"};
  return names[static_cast<std::size_t>(basis)];
}

std::string format_time(double microseconds) {
  const bool seconds = microseconds >= 999500;
  const bool milliseconds = !seconds && microseconds >= 999.5;
  const double value = microseconds / (seconds ? 1e6 : milliseconds ? 1e3 : 1);
  return fmt::format("{:.{}f} {}", value,
                     value >= 99.95   ? 0
                     : value >= 9.995 ? 1
                                      : 2,
                     seconds        ? "s"
                     : milliseconds ? "ms"
                                    : "µs");
}

bool crosses(Backend backend, const Placement& placement) {
  return crosses_at(backend, placement.input) || crosses_at(backend, placement.output);
}

std::vector<Tuning> open_tunings(const std::optional<std::filesystem::path>& named) {
  std::vector<Tuning> tunings;
  const std::filesystem::path path = named.value_or(default_tuning_path());
  std::error_code ignored;
  if (named || std::filesystem::exists(path, ignored)) tunings.push_back(load_tuning(path));
  tunings.push_back(built_in_tuning());
  return tunings;
}

Target target_for(const Machine& machine, const Problem& problem, Backend backend,
                  std::optional<Place> input_on) {
  Target target{problem, backend, machine.device(api_of(backend)).info().limits};
  if (input_on && api_of(*input_on) == api_of(backend)) target.held_as = storage_of(*input_on);
  return target;
}

std::vector<Selector::Match> Selector::matches(const DeviceInfo& info) const {
  std::array<std::vector<Match>, 3> tiers;
  for (const Tuning& tuning : tunings_) {
    for (const TunedDevice& device : tuning.devices) {
      const DeviceInfo& tuned = device.info;
      if (tuned.api != info.api || !alike(tuned, info)) continue;
      if (tuned.name != info.name || tuned.limits.compute_units != info.limits.compute_units) {
        tiers[2].push_back({&device, "on a like device, " + tuned.name});
      } else if (tuned.driver != info.driver) {
        tiers[1].push_back(
            {&device, fmt::format("with driver {}, and this is {}", tuned.driver, info.driver)});
      } else {
        tiers[0].push_back({&device});
      }
    }
  }
  return tiers | std::views::join | std::ranges::to<std::vector>();
}

const Curve* Selector::move_times(Place caller, Place own, Role role, PixelFormat format,
                                  const Placement& placement) {
  const bool inbound = role == Role::input;
  for (const Match& match : matches(machine_.device(*api_of(own)).info())) {
    for (const TunedMove& move : match.device->moves) {
      if (move.to_kernel != inbound || move.from != (inbound ? caller : own) ||
          move.to != (inbound ? own : caller) || move.format != format) {
        continue;
      }
      if (move.route.empty() || move.route == to_string(machine_.route(placement).kind())) return &move.times;
    }
  }
  return nullptr;
}

/// Without a time for one of the moves, there is no prediction.
void Selector::add_moves(Option& option, const Placement& placement) {
  std::optional<double>& time = option.choice.predicted_time;
  const Backend backend = option.choice.backend;
  for (const Role role : {Role::input, Role::output}) {
    const std::optional<Place> caller = role == Role::input ? placement.input : placement.output;
    const std::vector<Layout> layouts = option.candidate.plan.layouts(role);
    if (!time || !caller || layouts.empty() || *caller == place_of(api_of(backend), layouts[0].storage))
      continue;

    const auto times_for = [&](Storage own) {
      return move_times(*caller, place_of(api_of(backend), own), role, layouts[0].shape.format, placement);
    };
    const Curve* times = times_for(layouts[0].storage);
    if (times == nullptr) return time.reset();
    // An image takes the same bytes over the same bus as a buffer. On a busy host that rate wanders by a
    // tenth, and a lucky timing must not win for the slower kernel.
    const Curve* least = *caller == Place::host ? times_for(Storage::buffer) : nullptr;
    for (const Layout& layout : layouts) {
      const auto bytes = static_cast<std::int64_t>(layout.shape.bytes());
      *time += std::max(interpolate(*times, bytes), least != nullptr ? interpolate(*least, bytes) : 0);
    }
    // Each crossing was timed with a handover there and back, and one of those serves both.
    if (role == Role::output && crosses_at(backend, placement.input) &&
        crosses_at(backend, placement.output)) {
      *time -= times->begin()->second;
    }
  }
}

std::vector<Option> Selector::options_on(Backend backend, const Workload& workload, const Problem& problem,
                                         const Placement& placement) {
  const Target target = target_for(machine_, problem, backend, placement.input);
  std::vector<Option> options;
  for (const Match& match : matches(machine_.device(api_of(backend)).info())) {
    for (const auto& [place, track] : tracks_for(*match.device, workload, target)) {
      if (auto option = tuned_option(track, workload, target, match.difference))
        options.push_back(std::move(*option));
    }
    if (!options.empty()) break;
  }

  // Where the moves' times are unknown, the fastest kernel that takes the data as it is comes first.
  const auto needs_copy = [&](const Option& option) {
    return target.held_as && option.candidate.plan.layouts(Role::input).at(0).storage != *target.held_as;
  };
  std::ranges::stable_sort(options, {}, [&](const Option& option) {
    return std::pair(needs_copy(option), cost(option, placement));
  });
  for (Option& option : options) add_moves(option, placement);
  if (!options.empty() && options[0].choice.predicted_time) {
    std::ranges::stable_sort(options, {}, [&](const Option& option) { return cost(option, placement); });
  }

  const auto add_untuned = [&](Candidate candidate) {
    options.push_back(
        {{backend, candidate.variant->name, candidate.config}, std::move(candidate), "not tuned"});
  };
  try {
    add_untuned(plan_default(workload, target));
    if (const Candidate& usual = options.back().candidate; compiler_may_refuse(usual.plan)) {
      for (Candidate& stand_in : stand_ins_for(usual, workload, target)) add_untuned(std::move(stand_in));
    }
  } catch (const Error& error) {
    if (options.empty() || error.code() != ErrorCode::unsupported) throw;
  }
  return options;
}

std::vector<Option> Selector::rank(std::span<const Backend> backends, const Workload& workload,
                                   const Problem& problem, const Placement& placement) {
  for (const std::optional<Place> place : {placement.input, placement.output}) {
    if (place && api_of(*place)) static_cast<void>(machine_.device(*api_of(*place)));
  }
  std::vector<Option> options;
  std::vector<std::string> refusals;
  for (const Backend backend : backends) {
    try {
      options.append_range(options_on(backend, workload, problem, placement) | std::views::as_rvalue);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported) throw;
      refusals.push_back(fmt::format("{}: {}", to_string(backend), error.what()));
    }
  }
  if (options.empty()) unsupported("{}", join(refusals, "; "));

  // By default, a GPU comes before a CPU, and then the data stays where it is.
  std::ranges::stable_sort(options, {}, [&](const Option& option) {
    const Backend backend = option.choice.backend;
    return std::tuple(machine_.device(api_of(backend)).info().kind == DeviceKind::software,
                      crosses_at(backend, placement.input), crosses_at(backend, placement.output), backend);
  });
  // A measured rival says nothing against a default that was never measured.
  if (options[0].choice.predicted_time) {
    std::ranges::stable_sort(options, {}, [&](const Option& option) { return cost(option, placement); });
  }
  return options;
}

Selection Selector::explain(std::span<const Option> ranked, const Placement& placement) {
  const auto with_route = [&](Choice choice) {
    if (crosses(choice.backend, placement)) choice.route = machine_.route(placement).kind();
    return choice;
  };
  const Option& best = ranked[0];
  Selection selection{with_route(best.choice)};
  const std::string name = to_string(selection.backend);
  const auto rival = std::ranges::find_if(
      ranked, [&](const Option& option) { return option.choice.backend != selection.backend; });
  if (rival == ranked.end()) {
    selection.reason =
        fmt::format("{} is the only backend in question that can run it; {}", name, best.grounds);
    return selection;
  }

  // An untimed rival is not worth a route's probe.
  selection.runner_up = rival->choice.predicted_time ? with_route(rival->choice) : rival->choice;
  const std::optional<double> time = selection.predicted_time;
  const std::optional<double> rival_time = rival->choice.predicted_time;
  const std::string rival_name = to_string(rival->choice.backend);
  if (!time) {
    const bool stays = placement.input && api_of(*placement.input) == api_of(selection.backend);
    selection.reason = fmt::format(
        "{} is the default{}; {}", name, stays ? ", since the data is already there" : "",
        best.choice.basis == Basis::defaults ? "nothing is tuned for it here" : "its moves were not timed");
  } else if (!rival_time) {
    selection.reason = fmt::format("{} should take {}, and {} has no times; {}", name, format_time(*time),
                                   rival_name, best.grounds);
  } else {
    selection.reason =
        fmt::format("{} should take {}{} against {}{} for {}{}; {}", name, format_time(*time),
                    selection.route ? " with its crossing" : "", format_time(*rival_time),
                    selection.runner_up->route ? " with the crossing" : "", rival_name,
                    *rival_time <= *time ? ", a tie, so the data stays where it is" : "", best.grounds);
  }
  return selection;
}

}  // namespace crosspass
