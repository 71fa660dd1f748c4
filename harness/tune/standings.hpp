#pragma once

#include <functional>
#include <map>
#include <span>

#include "harness/tune/space.hpp"

namespace crosspass {

struct Entrant {
  const Family* family = nullptr;
  const Config* config = nullptr;
};

/// Each track's configs that ran at this size, the fastest first.
std::map<Track, std::vector<Entrant>> standings_at(std::span<const Family> families, std::size_t size);

/// What a playoff knows besides the quick times at its own size.
struct Form {
  bool is_noisy = false;
  const Config* last_winner = nullptr;  ///< At the size before.
  bool is_extrapolated = false;         ///< Its time here was only scaled up from there.
};

using PlanOf = std::function<Plan(const Entrant&)>;

/// Moves to the front of a standing those that are to meet again with careful timing, and returns how many
/// they are. The first is the one to take if there is no time for that. Configs with one plan at this size,
/// as values of `fill` have on a small image, share a seat.
std::size_t seed_finalists(std::vector<Entrant>& standing, std::size_t size, const Form& form,
                           const PlanOf& plan_of);

}  // namespace crosspass
