#include <numeric>
#include <thread>

#include "harness/measure/ranking.hpp"
#include "harness/measure/sampler.hpp"
#include "harness/report/changes.hpp"
#include "harness/report/report.hpp"
#include "tests/support/support.hpp"

namespace crosspass {
namespace {

Result timed(const std::string& label, double time, double scatter = 0.001,
             const std::string& device = "GPU") {
  Result row{.name = "work/" + label,
             .group = "work",
             .label = label,
             .workload = "blur",
             .pixel_format = "rgba8",
             .backend = "opencl",
             .device = device};
  for (int i = -6; i <= 6; ++i) row.timing.samples.push_back(time * (1 + scatter * i));
  row.timing.iterations = 13;
  return row;
}

TEST(Statistics, TheIntervalHasTheTabulatedRanks) {
  for (const auto& [count, low, high] :
       {std::tuple(3, 1, 3), {6, 1, 6}, {12, 3, 10}, {20, 6, 15}, {100, 40, 61}}) {
    std::vector<double> samples(count);
    std::iota(samples.rbegin(), samples.rend(), 1);
    EXPECT_EQ(median_interval(samples).low, low);
    EXPECT_EQ(median_interval(samples).high, high);
    EXPECT_EQ(median(samples), (count + 1) / 2.0);
  }
}

TEST(Sampler, AlternatesInBlocksAndSurvivesAFailure) {
  std::string order;
  const auto subject = [&](char letter) {
    return Subject{{letter}, [&order, letter] { order += letter; }, [] {}};
  };
  const Subject subjects[] = {
      subject('a'), subject('b'), {"c", [] { throw Error(ErrorCode::driver, "lost"); }, [] {}}};
  Monitor monitor;
  const auto sampled = sample(
      subjects, {.budget = Seconds(60), .precision = 1e9, .least_samples = 8, .batch_time = {}}, monitor);
  EXPECT_EQ(order, "aaaaabbbbbaaaaabbbbb");
  EXPECT_EQ(sampled[0].timing.samples.size(), 8);
  EXPECT_STREQ(sampled[2].failure.value().what(), "lost");
}

TEST(Sampler, ALongRunIsATurnByItself) {
  std::string order;
  const auto subject = [&](char letter) {
    return Subject{{letter},
                   [&order, letter] { order += letter; },
                   [] { std::this_thread::sleep_for(Microseconds(20)); }};
  };
  Monitor monitor;
  sample(std::array{subject('a'), subject('b')},
         {.precision = 1e9, .least_samples = 3, .batch_time = {}, .self_contained_time = Microseconds(10)},
         monitor);
  EXPECT_EQ(order, "aabbabab");
}

TEST(Sampler, OneLuckyRunDoesNotWinAComparisonInRounds) {
  int runs = 0;
  const auto sleep = [](int milliseconds) {
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  };
  std::vector<Subject> subjects{{"steady", [&] { sleep(1); }, [] {}},
                                {"slow", [&] { sleep(++runs == 3 ? 0 : 30); }, [] {}}};
  const Sampling rounds{.budget = {}, .least_samples = 5, .batch_time = {}, .self_contained_time = {}};
  Monitor monitor;
  EXPECT_THAT(relative_times(subjects, rounds, monitor), testing::ElementsAre(1, testing::Gt(1)));
  EXPECT_EQ(runs, 5);

  subjects[1].enqueue = [] { throw Error(ErrorCode::driver, "lost"); };
  EXPECT_THROW(relative_times(subjects, rounds, monitor), Error);
}

TEST(Sampler, SlowFirstRunsDoNotLeaveTheWaitInEverySample) {
  int waits = 0;
  const Subject subject{"a", [] {},
                        [&] { std::this_thread::sleep_for(Microseconds(waits++ < 2 ? 30'000 : 0)); }};
  Monitor monitor;
  const Timing timing =
      sample({&subject, 1}, {.precision = 1e9, .batch_time = Microseconds(20'000)}, monitor)[0].timing;
  EXPECT_GT(timing.iterations, 10 * std::ssize(timing.samples));
  EXPECT_LT(std::ranges::max(timing.samples), 30'000);
}

TEST(Sampler, DistrustsADeviceTimeThatTheWallClockContradicts) {
  EXPECT_EQ(trusted_device_time(Microseconds(950), 1000, 20), 950);
  for (const double wrong : {0.0, -5.0, 200.0, 11e9})
    EXPECT_FALSE(trusted_device_time(Microseconds(wrong), 1000, 20)) << wrong;
}

TEST(Ranking, NamesTheWinnerATieAndOtherHardware) {
  EXPECT_EQ(winner_sentence(std::vector{timed("b", 300), timed("a", 100)}),
            "a is fastest at 100 µs, 3.0 times as fast as b, on GPU.");
  EXPECT_THAT(winner_sentence(std::vector{timed("a", 100, 0.01), timed("b", 102, 0.01)}),
              HasSubstr("a ties with b"));
  EXPECT_THAT(winner_sentence(std::vector{timed("a", 100), timed("b", 300, 0.001, "CPU")}),
              HasSubstr("compares hardware and not APIs"));
}

TEST(Ranking, NeverRanksAWrongOrApproximateResult) {
  std::vector rows{timed("wrong", 1), timed("rough", 2), timed("right", 100)};
  rows[0].status = Status::mismatch;
  rows[1].approximate = true;
  EXPECT_EQ(winner_sentence(rows), "right takes 100 µs, on GPU.");
}

TEST(ResultsFile, OfVersionOneOpensWhole) {
  const std::string path = source_path("tests/formats/results-1.json");
  const Results results = load_results(path);
  EXPECT_EQ(results.devices.size(), 2);
  EXPECT_FALSE(results.findings.empty());
  const Folder folder;
  std::filesystem::copy_file(path, folder / "original");
  EXPECT_EQ(to_json_text(results), folder.read("original"));
}

TEST(ResultsFile, IsRefusedIfDamagedOrNewer) {
  const auto refusal = [](const std::string& text) {
    return refusal_of([&] { parse_results(text, "r.json"); });
  };
  EXPECT_THAT(refusal(R"({"context": {"schema_version": 2}})"), HasSubstr("use a newer one"));
  EXPECT_THAT(refusal("{\"context\": {"), HasSubstr("cannot read r.json"));
  EXPECT_THAT(refusal(std::string(100'000, '[')), HasSubstr("nested past the limit"));
  EXPECT_EQ(parse_results("\xEF\xBB\xBF" + to_json_text({.rows = {timed("a", 5)}}), "bom").rows[0].time(), 5);
}

TEST(Csv, TextStaysText) {
  EXPECT_EQ(csv_text_cell("=cmd()"), "'=cmd()");
  EXPECT_EQ(csv_text_cell("a,\"b\""), "\"a,\"\"b\"\"\"");
  EXPECT_THAT(to_csv_text({.rows = {timed("a", 5, 0, "@GPU")}}), HasSubstr(",'@GPU,"));
}

TEST(Diff, JudgesBySamplesAndThreshold) {
  EXPECT_EQ(judge_times(timed("a", 100), timed("a", 110), 0.05), Change::slower);
  EXPECT_EQ(judge_times(timed("a", 110), timed("a", 100), 0.05), Change::faster);
  EXPECT_EQ(judge_times(timed("a", 100), timed("a", 102), 0.05), Change::same);
  EXPECT_EQ(judge_times(timed("a", 100), timed("a", 110), 0.2), Change::same);
  EXPECT_EQ(judge_times(timed("a", 100, 0.02), timed("a", 110, 0.02), 0.05), Change::inconclusive);
}

TEST(Diff, FindsMismatchesLostRowsAndOtherDrivers) {
  const Results before{.devices = {{.name = "GPU", .driver = "1"}},
                       .rows = {timed("a", 100), timed("b", 100), timed("c", 100)}};
  Results after{.devices = {{.name = "GPU", .driver = "2"}},
                .rows = {timed("a", 100), timed("c", 100), timed("d", 100)}};
  after.rows[0].status = Status::mismatch;
  after.rows[1].config.set("group", "64");
  const std::vector<RowChange> changes = compare_results(before, after, 0.05);
  const auto is = [](Change change) { return testing::Field(&RowChange::change, change); };
  EXPECT_THAT(changes, testing::ElementsAre(is(Change::new_mismatch), is(Change::stopped), is(Change::same),
                                            is(Change::added)));
  EXPECT_THAT(differences_in_setup(before, after, changes),
              testing::ElementsAre(HasSubstr("driver differs: 1, then 2"), HasSubstr("tuning differs")));
}

TEST(Report, NamesTheConfigWithTheLeastWorstSlowdown) {
  const auto machine = [](const std::string& device, double a, double b, double c) {
    return NamedResults{
        device,
        {.rows = {timed("opencl/group=8", a, 0, device), timed("opencl/group=64", b, 0, device),
                  timed("opencl/group=256", c, 0, device)}}};
  };
  const std::vector<Finding> findings =
      portable_choices(std::vector{machine("A", 10, 12, 30), machine("B", 400, 130, 100)});
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].text, "Ship group=64: at worst it takes 1.3 times the best, across A and B.");
}

}  // namespace
}  // namespace crosspass
