// Who gets into the tuner's playoffs, on made-up times.
#include "harness/tune/standings.hpp"

#include "tests/support/support.hpp"

namespace crosspass {
namespace {

using testing::ElementsAre;

class Playoff : public testing::Test {
 protected:
  /// For each config, its time at each size.
  void probe(const std::vector<std::vector<double>>& all_times) {
    for (const std::vector<double>& times : all_times) family.configs.push_back({.times = times});
  }

  /// By their index.
  std::vector<std::ptrdiff_t> finalists(std::size_t size, const Form& form = {}) {
    std::vector<Entrant> standing = standings_at({&family, 1}, size).at(family.track);
    const auto index = [&](const Entrant& entrant) { return entrant.config - family.configs.data(); };
    const auto plan_of = [&](const Entrant& entrant) {
      const auto groups = static_cast<int>(std::min(index(entrant), first_twin));
      return Plan{.passes = {{"only", Dispatch{.grid = {groups, 1}}}}};
    };
    standing.resize(seed_finalists(standing, size, form, plan_of));
    std::vector<std::ptrdiff_t> indices(standing.size());
    std::ranges::transform(standing, indices.begin(), index);
    return indices;
  }

  Family family{{Backend::opencl, Storage::buffer}};
  std::ptrdiff_t first_twin = PTRDIFF_MAX;  ///< From this index on, all configs have one plan.
};

TEST_F(Playoff, TakesAFewOfThoseNearTheBest) {
  probe({{105}, {100}, {}, {120}, {INFINITY}, {125}, {128}});
  EXPECT_THAT(finalists(0), ElementsAre(1, 0));
  EXPECT_THAT(finalists(0, {.is_noisy = true}), ElementsAre(1, 0, 3, 5));
}

TEST_F(Playoff, GivesConfigsWithOnePlanOneSeat) {
  probe({{104, 416}, {105, 420}, {106, 424}, {107, 428}, {101, 404}, {100, 400}, {102, 408}, {103, 412}});
  EXPECT_THAT(finalists(0), ElementsAre(5, 4, 6, 7));
  first_twin = 4;
  EXPECT_THAT(finalists(0), ElementsAre(5, 0, 1, 2));
  EXPECT_THAT(finalists(1, {.last_winner = &family.configs[6], .is_extrapolated = true}),
              ElementsAre(6, 0, 1, 2));
}

TEST_F(Playoff, ForgivesANeighbouringSizesLeaderOneUnluckyTiming) {
  probe({{10, 100, 1000}, {15, 150, 900}, {9, 160, 1500}, {25, 80, 1500}, {14, 140, 1400}});
  EXPECT_THAT(finalists(1, {.is_noisy = true, .last_winner = &family.configs[2]}), ElementsAre(3, 0, 1, 2));
  EXPECT_THAT(finalists(1, {.last_winner = &family.configs[2]}), ElementsAre(3));
  EXPECT_THAT(finalists(0, {.is_noisy = true}), ElementsAre(2, 0));  // Config 3 is behind by more than luck.
}

TEST_F(Playoff, PutsACarefulWinBeforeATimeThatWasOnlyScaledUp) {
  probe({{100, 400}, {103, 412}});
  EXPECT_THAT(finalists(1, {.last_winner = &family.configs[1]}), ElementsAre(0, 1));
  EXPECT_THAT(finalists(1, {.last_winner = &family.configs[1], .is_extrapolated = true}), ElementsAre(1, 0));
}

}  // namespace
}  // namespace crosspass
