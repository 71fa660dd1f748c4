// The tuner's search, on made-up times.
#include "harness/tune/search.hpp"

#include <cmath>
#include <set>

#include "tests/support/support.hpp"

namespace crosspass {
namespace {

/// Times at a small and a large size.
using Cost = std::function<std::vector<double>(const Settings&)>;

class Search : public testing::Test {
 protected:
  /// Its "fill" needs no compiling.
  void add(const Variant& variant, const Cost& cost) {
    const Sweep sweep{{"access", {"image", "texture"}},
                      {"fill", {"4", "1", "2", "8"}},
                      {"group", {"128", "32", "64", "256", "512", "1024"}},
                      {"rows", {"8", "1", "2", "4", "16", "32"}}};
    Family& family = families.emplace_back(Family{{Backend::opencl, Storage::image}, &variant});
    for (const auto& [name, values] : sweep) family.tunables.push_back({name, "", values});
    for (const Settings& settings : combinations(sweep)) {
      const std::string compiled =
          settings.text("access") + settings.text("group") + "/" + settings.text("rows");
      family.configs.push_back({settings, std::hash<std::string>()(compiled)});
    }
    costs[&variant] = cost;
    family.configs[0].times = cost(family.configs[0].settings);
  }

  void run(int most_probes = INT_MAX) {
    search(families, [&](const Family& family, Config& config) {
      EXPECT_TRUE(config.times.empty());
      if (most_probes-- > 0) config.times = costs.at(family.variant)(config.settings);
    });
  }

  static std::size_t programs_tried(const Family& family) {
    std::set<std::size_t> programs;
    for (const Config& config : family.configs) {
      if (!config.times.empty()) programs.insert(config.program);
    }
    return programs.size();
  }

  static std::string best(const Family& family, std::size_t size) {
    const auto time = [&](const Config& config) { return config.time_at(size); };
    return to_string(std::ranges::min(family.configs, {}, time).settings);
  }

  /// 1 at the given values, and a fifth more for each doubling or halving.
  static double bowl(const Settings& settings, double fill, double group, double rows) {
    const auto away = [&](const char* name, double best) {
      return std::abs(std::log2(settings.number(name) / best));
    };
    return std::pow(1.2, away("fill", fill) + away("group", group) + away("rows", rows) +
                             (settings.text("access") == "texture" ? 0 : 1));
  }

  std::vector<Family> families;
  std::map<const Variant*, Cost> costs;
  Variant first, second;
};

TEST_F(Search, FindsEachSizesBestWithFewPrograms) {
  add(first, [](const Settings& it) { return std::vector{bowl(it, 1, 64, 4), 100 * bowl(it, 8, 256, 16)}; });
  run();
  EXPECT_EQ(best(families[0], 0), "access=texture,fill=1,group=64,rows=4");
  EXPECT_EQ(best(families[0], 1), "access=texture,fill=8,group=256,rows=16");
  EXPECT_LT(programs_tried(families[0]), 72 / 2);
}

TEST_F(Search, DoesNotTurnBackFromABetterValue) {
  add(first, [](const Settings& it) { return std::vector{bowl(it, 4, 512, 8)}; });
  run();
  EXPECT_EQ(best(families[0], 0), "access=texture,fill=4,group=512,rows=8");
  for (const Config& config : families[0].configs)
    EXPECT_TRUE(config.times.empty() || config.settings.number("group") >= 128) << to_string(config.settings);
}

TEST_F(Search, RepeatsFromANewCentreOnlyAChangeThatCameNear) {
  for (const double penalty : {1.05, 1.5}) {
    families.clear();
    add(first, [=](const Settings& it) {
      Settings fastest = it;
      fastest.set("access", "texture");
      return std::vector{bowl(fastest, 4, 512, 32) * (it.text("access") == "texture" ? penalty : 1)};
    });
    run();
    EXPECT_EQ(best(families[0], 0), "access=image,fill=4,group=512,rows=32");
    const auto textures = std::ranges::count_if(families[0].configs, [](const Config& config) {
      return !config.times.empty() && config.settings.text("access") == "texture";
    });
    EXPECT_EQ(textures > 1, penalty < 1.1) << textures;
  }
}

TEST_F(Search, LeavesAHopelessVariantAloneUnlessItIsTheUsers) {
  for (const bool is_users : {false, true}) {
    families.clear();
    second.is_users = is_users;
    add(first, [](const Settings&) { return std::vector{10.0, 100.0}; });
    add(second, [](const Settings& it) { return std::vector{20.0, 80 * bowl(it, 4, 512, 32)}; });
    run();
    EXPECT_EQ(programs_tried(families[1]) > 1, is_users);
  }
  EXPECT_EQ(best(families[1], 1), "access=texture,fill=4,group=512,rows=32");
}

TEST_F(Search, EndsWhenTheProbeDeclines) {
  add(first, [](const Settings& it) { return std::vector{bowl(it, 1, 32, 1), bowl(it, 1, 32, 1)}; });
  run(3);
  EXPECT_EQ(programs_tried(families[0]), 1);
}

TEST_F(Search, LooksPastADefaultThatFails) {
  add(first, [](const Settings& it) {
    const double time = it.text("group") == "128" ? INFINITY : bowl(it, 4, 256, 8);
    return std::vector{time, time};
  });
  run();
  EXPECT_EQ(best(families[0], 1), "access=texture,fill=4,group=256,rows=8");
}

}  // namespace
}  // namespace crosspass
