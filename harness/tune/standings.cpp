#include "harness/tune/standings.hpp"

#include <algorithm>

namespace crosspass {
namespace {

/// Those this near the best are finalists.
constexpr double reach = 1.08;
constexpr double reach_when_noisy = 1.3;
constexpr std::size_t most_in_reach = 4;
/// What a burst of other load can add to a quick time.
constexpr double bad_luck = 2;

auto time_at(std::size_t size) {
  return [size](const Entrant& entrant) { return entrant.config->time_at(size); };
}

/// Returns whether the plan was not among them before.
bool add_if_new(std::vector<Plan>& plans, Plan plan) {
  if (std::ranges::contains(plans, plan)) return false;
  plans.push_back(std::move(plan));
  return true;
}

}  // namespace

std::map<Track, std::vector<Entrant>> standings_at(std::span<const Family> families, std::size_t size) {
  std::map<Track, std::vector<Entrant>> tracks;
  for (const Family& family : families) {
    for (const Config& config : family.configs) {
      if (std::isfinite(config.time_at(size))) tracks[family.track].push_back({&family, &config});
    }
  }
  for (auto& [track, standing] : tracks) std::ranges::stable_sort(standing, {}, time_at(size));
  return tracks;
}

std::size_t seed_finalists(std::vector<Entrant>& standing, std::size_t size, const Form& form,
                           const PlanOf& plan_of) {
  const double best = standing[0].config->time_at(size);
  const auto out_of_reach = std::ranges::upper_bound(
      standing, best * (form.is_noisy ? reach_when_noisy : reach), {}, time_at(size));
  auto others = standing.begin();
  for (std::vector<Plan> seated; others != out_of_reach && seated.size() < most_in_reach; ++others)
    add_if_new(seated, plan_of(*others));

  // One unlucky timing must not keep out a config that leads at the size before or after.
  const bool is_last = size + 1 == standing[0].config->times.size();
  const Config* next_leader = is_last ? nullptr : std::ranges::min(standing, {}, time_at(size + 1)).config;
  const auto rest = std::stable_partition(others, standing.end(), [&](const Entrant& entrant) {
    return form.is_noisy && entrant.config->time_at(size) <= bad_luck * best &&
           (entrant.config == form.last_winner || entrant.config == next_leader);
  });
  if (form.is_extrapolated) {
    std::stable_partition(standing.begin(), rest,
                          [&](const Entrant& entrant) { return entrant.config == form.last_winner; });
  }

  std::vector<Plan> seated;
  const auto is_twin = [&](const Entrant& entrant) { return !add_if_new(seated, plan_of(entrant)); };
  standing.erase(std::remove_if(standing.begin(), rest, is_twin), rest);
  return seated.size();
}

}  // namespace crosspass
