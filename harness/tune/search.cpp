#include "harness/tune/search.hpp"

#include <algorithm>
#include <cmath>

namespace crosspass {
namespace {

/// A built-in variant's default is near its best, so one that starts this far behind cannot win.
constexpr double hopeless = 1.3;
constexpr double hopeless_for_users = 3;
/// Smaller sizes are mostly launch costs, which bunch all times together.
constexpr double hopeless_when_small = 1.02;
/// Quick timing cannot tell less than this.
constexpr double noise = 1.015;
constexpr double worse = 1.04;
/// A change of value that loses this much from one config seldom wins from another.
constexpr double far_worse = 1.07;
/// Another launch of a program that is compiled costs little, so more of those are tried.
constexpr double relaunch_reach = 1.08;

template <class Configs>
auto& leader_of(Configs& configs, std::size_t size) {
  return *std::ranges::min_element(configs, {}, [&](const Config& config) { return config.time_at(size); });
}

bool is_count(const std::string& value) { return value.find_first_not_of("0123456789") == std::string::npos; }

class Climb {
 public:
  Climb(std::span<const Family> rivals, Family& family, const Probe& probe)
      : rivals_(rivals), family_(family), probe_(probe) {}

  /// Returns whether it tried anything new.
  bool step() {
    const int before = tried_;
    const std::size_t sizes = family_.configs[0].times.size();
    for (std::size_t size = sizes; size-- > 0;) {
      const double reach = family_.variant->is_users ? hopeless_for_users
                           : size + 1 == sizes       ? hopeless
                                                     : hopeless_when_small;
      const double best = leader_of(family_.configs, size).time_at(size);
      // A default that gives a wrong answer, or does not compile, says nothing of the other configs.
      const bool failed = size == 0 && !std::isfinite(best);
      if (!failed && (!std::isfinite(best) || lag(rivals_, family_.track, size, best) > reach)) continue;
      if (!failed) relaunch_contenders(size);
      for (const Tunable& tunable : family_.tunables) vary(centre_for(size), tunable, size);
    }
    return tried_ != before;
  }

 private:
  void try_once(Config& config) {
    if (!config.times.empty()) return;
    probe_(family_, config);
    if (!config.times.empty()) ++tried_;
  }

  void relaunch_contenders(std::size_t size) {
    const double reach = relaunch_reach * leader_of(family_.configs, size).time_at(size);
    for (const Config& contender : family_.configs) {
      if (contender.time_at(size) > reach) continue;
      for (Config& config : family_.configs) {
        if (config.program == contender.program) try_once(config);
      }
    }
  }

  /// The leader, or an earlier centre that is as good, since its neighbours are compiled already.
  const Config& centre_for(std::size_t size) {
    const Config& leader = leader_of(family_.configs, size);
    for (const Config* centre : centres_) {
      if (centre->time_at(size) <= noise * leader.time_at(size)) return *centre;
    }
    return *centres_.emplace_back(&leader);
  }

  /// The config that differs from `config` in this value alone. Null if it is past the device's limits.
  [[nodiscard]] Config* neighbour(const Config& config, const Tunable& tunable, const std::string& value) {
    Settings settings = config.settings;
    settings.set(tunable.name, value);
    const auto found = std::ranges::find(family_.configs, settings, &Config::settings);
    return found == family_.configs.end() ? nullptr : &*found;
  }

  /// Whether this change of value was made before, from other configs, and was far worse each time.
  bool is_ruled_out(const Config& centre, const Tunable& tunable, const std::string& value,
                    std::size_t size) {
    bool seen = false;
    for (const Config& from : family_.configs) {
      if (!std::isfinite(from.time_at(size)) ||
          from.settings.text(tunable.name) != centre.settings.text(tunable.name)) {
        continue;
      }
      const Config* to = neighbour(from, tunable, value);
      // One that failed may have failed for the whole of its config.
      if (to == nullptr || !std::isfinite(to->time_at(size))) continue;
      if (to->time_at(size) <= far_worse * from.time_at(size)) return false;
      seen = true;
    }
    return seen;
  }

  /// Counts are walked up until they get worse, and then down, unless up was better. Other values have no
  /// order, so all are tried.
  void vary(const Config& centre, const Tunable& tunable, std::size_t size) {
    bool improved = false;
    const auto is_worse = [&](const std::string& value) {
      Config* config = neighbour(centre, tunable, value);
      if (config == nullptr) return false;
      if (config->times.empty() && is_ruled_out(centre, tunable, value, size)) return true;
      try_once(*config);
      improved |= worse * config->time_at(size) < centre.time_at(size);
      return config->time_at(size) > worse * centre.time_at(size);
    };
    std::vector<std::string> values = tunable.values;
    if (!std::ranges::all_of(values, is_count)) {
      std::ranges::for_each(values, is_worse);
      return;
    }
    std::ranges::sort(values, {}, [](const std::string& value) { return std::pair(value.size(), value); });
    const auto here = std::ranges::find(values, centre.settings.text(tunable.name));
    for (auto up = here; up != values.end() && !is_worse(*up);) ++up;
    if (improved) return;
    for (auto down = std::reverse_iterator(here); down != values.rend() && !is_worse(*down);) ++down;
  }

  std::span<const Family> rivals_;
  Family& family_;
  const Probe& probe_;
  std::vector<const Config*> centres_;
  int tried_ = 0;
};

}  // namespace

double lag(std::span<const Family> families, Track track, std::size_t size, double time) {
  double best = time;
  for (const Family& family : families) {
    if (family.track == track) best = std::min(best, leader_of(family.configs, size).time_at(size));
  }
  return time / best;
}

void search(std::span<Family> families, const Probe& probe) {
  std::vector<Climb> climbs;
  for (Family& family : families) climbs.emplace_back(families, family, probe);
  // In rounds, so that every track has had its turn if the budget ends.
  for (bool advanced = true; advanced;) {
    advanced = false;
    for (Climb& climb : climbs) advanced |= climb.step();
  }
}

}  // namespace crosspass
