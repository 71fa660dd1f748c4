// Random problems, variants and configs against the reference. CROSSPASS_SEED, CROSSPASS_KERNELS and
// CROSSPASS_CASES_PER_KERNEL make a longer run of it, and CROSSPASS_SECONDS ends one.
#include <fmt/core.h>

#include <cstdlib>
#include <random>

#include "core/text.hpp"
#include "tests/support/devices.hpp"

namespace crosspass {
namespace {

int from_environment(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? parse_integer(text, name, 0, 1 << 30) : otherwise;
}

class Dice {
 public:
  explicit Dice(int seed) : engine_(seed) {}

  int from(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
  template <class Range>
  auto one_of(const Range& range) {
    return std::data(range)[from(0, static_cast<int>(std::size(range)) - 1)];
  }

  /// Often tiny, often near a power of two, and now and then long.
  int side() {
    const int kind = from(0, 9);
    return kind < 3   ? from(1, 9)
           : kind < 6 ? (8 << from(0, 5)) + from(-1, 1)
           : kind < 9 ? from(10, 150)
                      : from(151, 1100);
  }

  Settings parameters(const std::string& workload, PixelFormat format) {
    if (workload == "block-sum")
      return {{"block", std::to_string(one_of(std::array{1, 2, 3, 16, 31, 64, 255, 257, 5000}))}};
    if (workload == "blur") {
      return {{"taps", std::to_string(one_of(std::array{1, 3, 3, 5, 5, 9, 9, 17, 35, 101}))},
              {"sigma", one_of(std::array{"0", "0.4", "1.5", "6", "50"})},
              {"border", one_of(std::array{"reflect101", "replicate"})}};
    }
    Settings settings{{"bins", std::to_string(one_of(std::array{1, 7, 256, 256, 1000, 65536}))}};
    if (from(0, 1) == 1)
      settings.set("range", format.is_float()            ? "0.1:0.7"
                            : format.sample_bytes() == 1 ? "13:200"
                                                         : "1000:50001");
    return settings;
  }

 private:
  std::mt19937 engine_;
};

std::string command_for(const Result& row) {
  std::string command =
      fmt::format("crosspass verify {} --backend {} --variant {} --pixel-format {} --size {} --pattern {}",
                  row.workload, row.backend, row.variant, row.pixel_format, to_string(row.size), row.content);
  for (const Settings* settings : {&row.parameters, &row.config}) {
    for (const auto& [name, value] : settings->values()) command += fmt::format(" --set {}={}", name, value);
  }
  return command;
}

using Property = DeviceTest;

TEST_F(Property, RandomCasesEqualTheReference) {
  Dice dice(from_environment("CROSSPASS_SEED", 1));
  const int kernels = from_environment("CROSSPASS_KERNELS", 20);
  const int cases = from_environment("CROSSPASS_CASES_PER_KERNEL", 15);
  const auto deadline = Clock::now() + std::chrono::seconds(from_environment("CROSSPASS_SECONDS", 1 << 30));
  int tried = 0;
  int passed = 0;
  int kernel = 0;
  const auto goes_on = [&] { return Clock::now() < deadline && !HasFailure(); };
  while (kernel < kernels && goes_on()) {
    const Workload workload =
        built_in_workload(dice.one_of(std::array{"blur", "blur", "histogram", "block-sum"}));
    const Variant variant = dice.one_of(workload.variants);
    const Backend backend = dice.one_of(variant.backends);
    const PixelFormat format = dice.one_of(formats::inputs);
    const Problem drawn = make_problem(workload, {{64, 64}, format}, dice.parameters(workload.name, format));
    const Settings config =
        dice.one_of(configs_of(variant, target_for(machine(), drawn, backend, std::nullopt)));
    if (variant.approximate || make_contender(machine(), drawn, backend, variant, config, {}).refusal)
      continue;
    ++kernel;

    Lineup lineup = only(backend, variant.name);
    for (const auto& [name, value] : config.values()) lineup.tunables[name] = {value};
    for (int i = 0; i < cases && goes_on(); ++i) {
      Size size{dice.side(), dice.side()};
      if (size.area() > 100'000) size.height = dice.from(1, 40);
      const Pattern pattern = dice.one_of(std::array{Pattern::noise, Pattern::noise, Pattern::natural,
                                                     Pattern::flat, Pattern::ramp, Pattern::impulse});
      Fixture fixture({{&workload, {{size, format}, drawn.parameters}}}, pattern);
      const Result row = verify(fixture, lineup).at(0);
      EXPECT_TRUE(row.status == Status::ok || row.status == Status::unsupported)
          << row.reason << "\nReproduce with: " << command_for(row);
      ++tried;
      passed += row.status == Status::ok ? 1 : 0;
    }
  }
  EXPECT_GT(passed, tried * 3 / 4);
  fmt::print("{} cases passed, over {} kernels\n", passed, kernel);
}

}  // namespace
}  // namespace crosspass
