#include <thread>

#include "library/tuning.hpp"
#include "tests/support/support.hpp"

namespace crosspass {
namespace {

Tuning one_entry(int width, double time) {
  Tuning tuning;
  TunedKernel& kernel = tuning.device({.name = "GPU"}).kernels.emplace_back();
  kernel.workload = "blur";
  kernel.problem.shape = {{width, 1}, formats::r8};
  kernel.variant = "fused";
  kernel.source_hash = "0";
  kernel.time = time;
  return tuning;
}

TEST(TuningFile, OfVersionOneOpensWhole) {
  const Folder folder;
  std::filesystem::copy_file(source_path("tests/formats/tuning-1.json"), folder / "original");
  const Tuning tuning = load_tuning(folder / "original");
  EXPECT_FALSE(tuning.devices.at(0).kernels.empty());
  EXPECT_EQ(to_text(tuning), folder.read("original"));
}

TEST(TuningFile, ShipsWithEntriesThatTheWorkloadsStillHave) {
  const Tuning tuning = built_in_tuning();
  ASSERT_FALSE(tuning.devices.empty());
  for (const TunedDevice& device : tuning.devices) {
    for (const TunedKernel& kernel : device.kernels) {
      const Workload workload = built_in_workload(kernel.workload);
      EXPECT_EQ(make_problem(workload, kernel.problem.shape, kernel.problem.parameters), kernel.problem);
      EXPECT_THAT(workload.variants, testing::Contains(testing::Field(&Variant::name, kernel.variant)));
    }
  }
}

TEST(TuningFile, ConcurrentWritersLoseNothing) {
  const Folder folder;
  {
    std::vector<std::jthread> writers;
    for (int width = 1; width <= 8; ++width)
      writers.emplace_back([&, width] { add_to_tuning_file(folder / "t.json", one_entry(width, 5)); });
  }
  add_to_tuning_file(folder / "t.json", one_entry(3, 7));
  const std::vector<TunedKernel> kernels = load_tuning(folder / "t.json").devices.at(0).kernels;
  EXPECT_EQ(kernels.size(), 8);
  EXPECT_EQ(std::ranges::count(kernels, 7, &TunedKernel::time), 1);
}

TEST(TuningFile, ThatIsDamagedOrNewerIsLeftAlone) {
  const Folder folder;
  for (const char* text :
       {"{\"schema_version\": 1, \"devices\": [", R"({"schema_version": 2, "devices": []})",
        R"({"schema_version": 1, "devices": 3})"}) {
    EXPECT_THAT(refusal_of([&] { add_to_tuning_file(folder.write("t.json", text), one_entry(1, 1)); }),
                HasSubstr("t.json"));
    EXPECT_EQ(folder.read("t.json"), text);
  }
}

TEST(TuningFile, KeepsTheLeastTimeOfEachMove) {
  const auto with_move = [](Curve times) {
    Tuning tuning;
    tuning.device({.name = "GPU"}).moves.emplace_back().times = std::move(times);
    return tuning;
  };
  Tuning tuning = with_move({{1, 5}, {2, 5}});
  tuning.merge(with_move({{1, 4}, {2, 6}, {3, 7}}));
  EXPECT_EQ(tuning.devices.at(0).moves.at(0).times, (Curve{{1, 4}, {2, 5}, {3, 7}}));
}

TEST(TuningFile, WithAValueOfTheWrongTypeSaysWhere) {
  EXPECT_THAT(refusal_of([] { parse_tuning(R"({"schema_version": 1, "devices": [{"api": 3}]})", "t.json"); }),
              HasSubstr("(/devices/0/api) type must be string"));
}

TEST(Curve, IsLevelThenStraightThenProportional) {
  const Curve curve{{100, 10}, {300, 20}};
  EXPECT_EQ(interpolate(curve, 1), 10);
  EXPECT_EQ(interpolate(curve, 200), 15);
  EXPECT_EQ(interpolate(curve, 600), 40);
}

}  // namespace
}  // namespace crosspass
