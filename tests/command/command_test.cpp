#include <unistd.h>

#include "tests/support/command.hpp"

#include "core/text.hpp"

namespace crosspass {
namespace {

using testing::ContainsRegex;
using Command = CommandTest;

TEST_F(Command, TheTourShowsAgreementWinnersAndTheCrossing) {
  const Outcome tour = crosspass("--json tour.json");
  EXPECT_EQ(tour.status, 0) << tour.words();
  EXPECT_THAT(tour.words(), ContainsRegex("histogram .* All 3 match the reference bit for bit.* blur .* All "
                                          "3 match .* block-sum .* All 3 match .* A round trip with"));
  EXPECT_EQ(Json::parse(folder.read("tour.json"))["findings"].size(), 4);
}

TEST_F(Command, BenchWritesGoogleBenchmarkJsonAloneToStandardOutput) {
  const Outcome outcome = crosspass(
      "bench blur --size 64×48 --taps 3 --backend OpenCL,gl-fragment --set group=8x8,8192x1 --budget 0.01 "
      "--per-pass --cold --json - --csv r.csv");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json json = outcome.json();
  EXPECT_EQ(json["context"]["schema_version"], 1);
  ASSERT_EQ(json["benchmarks"].size(), 2);
  const Json& row = json["benchmarks"][0];
  EXPECT_EQ(row["name"], "blur/border=reflect101,sigma=0,taps=3/rgba8/64x48/natural/cold/opencl/group=8x8");
  for (const char* key :
       {"iterations", "real_time", "cpu_time", "time_unit", "samples", "workload", "backend", "variant",
        "config", "width", "height", "pixel_format", "status", "steps"}) {
    EXPECT_TRUE(row.contains(key)) << key;
  }
  EXPECT_THAT(json["not_timed"].at(0)["reason"].get<std::string>(), HasSubstr("past this device's limit"));
  EXPECT_EQ(split(trim(folder.read("r.csv")), '\n').size(), 4);
}

TEST_F(Command, PoclIsPinnedUnlessTheUserChoseItsCpusOrThreads) {
  const long cpus = sysconf(_SC_NPROCESSORS_CONF);
  if (!has_software_devices() || cpus < 2 || std::stol(shell("nproc").out) != cpus)
    GTEST_SKIP() << "it needs PoCL, and all of several CPUs";
  // How many different sets of CPUs the threads have, once the first table is out.
  const auto cpu_sets = [&](const std::string& before) {
    return shell("rm -f log; " + before +
                 R"( "$crosspass" bench histogram --backend opencl --size $(seq -s, -f %gx64 64 2000) >log &
until grep -qs 'matches the reference' log; do kill -0 $! || exit; sleep 0.05; done
read worker </proc/$!/task/$!/children
grep -h Cpus_allowed_list /proc/$worker/task/*/status | sort -u | wc -l; kill -9 $!)")
        .out;
  };
  EXPECT_EQ(cpu_sets(""), std::to_string(cpus + 1) + "\n");
  EXPECT_EQ(cpu_sets("taskset -c 1"), "1\n");
  EXPECT_EQ(cpu_sets("POCL_AFFINITY=0"), "1\n");
  EXPECT_EQ(cpu_sets("POCL_MAX_PTHREAD_COUNT=" + std::to_string(cpus + 1)), "1\n");
}

TEST_F(Command, ApproximateBlursRunOnlyUnderMaxErrorAndAreRankedApart) {
  expect_refused("bench blur --variant bilinear", "--max-error");
  const std::string bench = "bench blur --size 64x48 --pattern noise --backend gl-fragment --budget 0.01";
  EXPECT_THAT(crosspass(bench).words(), Not(HasSubstr("bilinear")));
  EXPECT_THAT(crosspass(bench + " --max-error 2").words(),
              ContainsRegex("ranked apart: .*gl-fragment/bilinear .*off by up to 1 levels"));
  EXPECT_THAT(crosspass(bench + " --max-error 0").words(), HasSubstr("past --max-error"));
}

TEST_F(Command, ListAndDevicesDescribeWhatThereIs) {
  EXPECT_THAT(crosspass("list blur").words(), ContainsRegex("sigma .* fused .* rows rows in a tile"));
  const Json routes = crosspass("devices --json -").json()["routes"];
  ASSERT_GE(routes.size(), 7);
  for (const Json& route : routes)
    EXPECT_TRUE(route["works"] == true ||
                (route.contains("reason") && !route["route"].get<std::string>().starts_with("host")))
        << route;
}

TEST_F(Command, InteropPricesTheHostRoutesAndWritesATrace) {
  const Outcome outcome = crosspass("interop --budget 0.005 --trace trace.json --json -");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.words(),
              ContainsRegex("all bits .* proves nothing.* nothing shared .* so OpenCL pays only for work"));
  const Json rows = outcome.json()["benchmarks"];
  for (const char* route : {"host-copy", "host-mapped"}) {
    EXPECT_TRUE(std::ranges::any_of(rows, [&](const Json& row) {
      return row.value("route", "") == route && row["bytes"] == 16 << 20 && row.contains("steps");
    })) << route;
  }
  EXPECT_GT(Json::parse(folder.read("trace.json"))["traceEvents"].size(), 100);
}

TEST_F(Command, TuningIsUsedBySelectBenchAndRun) {
  const std::string work = " histogram --bins 100 --pixel-format rgba8 --size 40x30";
  EXPECT_EQ(crosspass("select" + work + " --json -").json()["basis"], "default");
  const Outcome tuned = crosspass("tune" + work +
                                  " --variant shared-table,image-atomics --set group=64 --set copies=1 --set "
                                  "loads=2 --set launches=1 --budget 60");
  ASSERT_EQ(tuned.status, 0) << tuned.words();

  const Json selected =
      crosspass("select" + work + " --input-on gl-texture --output-on host --json -").json();
  EXPECT_EQ(selected["basis"], "measured");
  EXPECT_GT(selected["predicted_time"], 0);
  EXPECT_THAT(crosspass("bench" + work + " --budget 0.01").words(), HasSubstr("tuned, measured"));
  EXPECT_THAT(crosspass("bench" + work + " --budget 0.01 --tuning none").words(), Not(HasSubstr("tuned")));
  write_picture("a.ppm");
  EXPECT_THAT(crosspass("run histogram --bins 100 --input a.ppm --output a.csv").err,
              HasSubstr("tuned on this device"));
}

TEST_F(Command, RunWritesTablesAsCsv) {
  folder.write("a.pgm", std::string("P5\n3 1\n255\n\x00\x80\xFF", 14));
  const Outcome histogram = crosspass("run histogram --input a.pgm --bins 2 --range 0:200 --output -");
  EXPECT_EQ(histogram.out, "bin,gray\n0,1\n1,1\n");
  EXPECT_THAT(histogram.err, HasSubstr("gray: 1 samples are NaN or outside"));
  folder.write("a.ppm", "P6\n3 1\n255\nabcdefghi");
  EXPECT_EQ(crosspass("run block-sum --input a.ppm --block 2 --output -").out,
            "x,y,r,g,b\n0,0,197,199,201\n1,0,103,104,105\n");
}

TEST_F(Command, EveryStudyEndsWithAFinding) {
  // OpenCL's kernels take too long to compile for all of them, so it runs two.
  for (const std::string arguments :
       {"all --backend gl-compute,gl-fragment", "dead-store histogram-strategy --backend opencl"}) {
    const Outcome outcome = crosspass("study " + arguments + " --size 96x64 --budget 0.002 --json -");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Json json = outcome.json();
    EXPECT_EQ(json["findings"].size(), arguments.starts_with("all") ? 10 : 2);
    EXPECT_THAT(outcome.err, Not(HasSubstr("not measured")));
    for (const Json& row : json["benchmarks"]) EXPECT_NE(row["variant"], "store-removed");
  }
}

TEST_F(Command, DiffFailsOnARegressionOnly) {
  const std::string results = source_path("tests/formats/results-1.json");
  EXPECT_EQ(crosspass("diff " + results + " " + results).status, 0);
  std::filesystem::copy_file(results, folder / "new.json");
  Json slower = Json::parse(folder.read("new.json"));
  for (Json& sample : slower["benchmarks"][0]["samples"]) sample = 100 * sample.get<double>();
  const Outcome outcome = crosspass("diff " + results + " " + folder.write("new.json", slower.dump()));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("1 slower"));
}

TEST_F(Command, TheReportDrawsItselfAndTextStaysText) {
  const std::string hostile = "</script><img src=x onerror=document.title='run'><!--";
  std::filesystem::copy_file(source_path("tests/formats/results-1.json"), folder / "a.json");
  Json other = Json::parse(folder.read("a.json"));
  other["findings"][0]["text"] = other["benchmarks"][0]["label"] = other["context"]["devices"][0]["name"] =
      hostile;
  ASSERT_EQ(crosspass("report a.json " + folder.write("b.json", other.dump()) + " --output page.html").status,
            0);
  EXPECT_THAT(folder.read("page.html"), Not(HasSubstr("<img")));

  if (shell("command -v chromium").status != 0) GTEST_SKIP() << "Chromium is not installed";
  const Outcome page = shell(
      R"(chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update \
      --disable-sync --user-data-dir=profile $([ $EUID = 0 ] && echo --no-sandbox) --dump-dom "file://$PWD/page.html")");
  const std::string body = page.out.substr(0, page.out.find("</main>"));
  EXPECT_THAT(body,
              ContainsRegex(
                  "<h2>Findings</h2>.*&lt;/script&gt;&lt;img.*<h2>Times</h2>.*<canvas.*<h2>Agreement</h2>"));
  EXPECT_THAT(body, HasSubstr("<title>crosspass report</title>"));
}

}  // namespace
}  // namespace crosspass
