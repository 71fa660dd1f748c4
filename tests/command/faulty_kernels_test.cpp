// Users' kernels that crash or hang, through the command.
#include <fmt/core.h>

#include "tests/support/command.hpp"

namespace crosspass {
namespace {

using testing::ContainsRegex;

class FaultyKernels : public CommandTest {
 protected:
  void SetUp() override {
    if (!has_software_devices()) GTEST_SKIP() << "a kernel must never be made to hang a GPU";
  }

  /// A case's time includes its compile, which takes a busy host many seconds. Only a hang may reach this.
  static constexpr int timeout = 20;
  const std::string crashed = "it crashed the process (Segmentation fault)";
  const std::string hung = fmt::format("it did not finish within {} s", timeout);

  [[nodiscard]] Outcome with_timeout(const std::string& arguments) const {
    return crosspass(fmt::format("{} --timeout {}", arguments, timeout),
                     "ASAN_OPTIONS=$ASAN_OPTIONS:handle_segv=0");
  }
};

const std::string head =
    "kernel void f(global const uint* a, volatile global uint* b, int w, int h) { int x = "
    "get_global_id(0), y = get_global_id(1);";
const std::string copy = "if (x < w && y < h) b[y * w + x] = a[y * w + x]; }";

TEST_F(FaultyKernels, ACrashOrAHangCostsOnlyThatCase) {
  folder.write("good.cl", head + copy);
  folder.write("crash.cl", head + "b[1L << 44] = 1; }");
  folder.write("hang.cl", head + "while (w == 24 && x + y == 0) b[0] = 1;" + copy);
  const Outcome outcome =
      with_timeout("compare crash.cl good.cl hang.cl --size 16x16,24x8 --budget 0.01 --json -");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.words(), HasSubstr("crash.cl error: " + crashed));
  EXPECT_THAT(outcome.words(), HasSubstr("hang.cl error: " + hung));
  EXPECT_EQ(outcome.json()["benchmarks"].size(), 3);
  EXPECT_EQ(outcome.err.find("compare, 16x16"), outcome.err.rfind("compare, 16x16"));
}

TEST_F(FaultyKernels, ACrashChangesNothingThatCameBeforeIt) {
  folder.write("good.cl", head + copy);
  folder.write("flip.cl", head + "if (x < w && y < h) b[(h - 1 - y) * w + x] = a[y * w + x]; }");
  folder.write("crash.cl", head + "if (w == 24) b[1L << 44] = 1;" + copy);
  const std::string compare = "compare good.cl flip.cl crash.cl --budget 0.01 ";
  ASSERT_EQ(with_timeout(compare + "--size 16x16 --diff-image first.png").status, 1);
  const Outcome outcome = with_timeout(compare + "--size 16x16,24x8 --diff-image both.png --json r.json");

  EXPECT_TRUE(folder.read("both.png") == folder.read("first.png"));
  const std::string words = outcome.words();
  const auto expect_once = [&](const std::string& text) {
    EXPECT_THAT(words, HasSubstr(text));
    EXPECT_EQ(words.find(text), words.rfind(text)) << text;
  };
  expect_once("both.png shows where flip.cl differs");
  expect_once("compare, 16x16");
  expect_once("compare, 24x8");
  expect_once("crash.cl error: " + crashed);
  const Json findings = Json::parse(folder.read("r.json"))["findings"];
  EXPECT_GT(findings.size(), 2);  // More than each size's verdict.
  for (const Json& finding : findings) EXPECT_THAT(words, HasSubstr(finding["text"].get<std::string>()));
}

TEST_F(FaultyKernels, RunMovesOnFromOneThatCrashesOrHangs) {
  write_picture("a.ppm");
  ASSERT_EQ(crosspass("new mine").status, 0);
  ASSERT_EQ(crosspass("run ./mine --backend gl-compute --input a.ppm --output gl.png").status, 0);
  for (const auto& [body, cause] :
       {std::pair("sharpened[1L << 44] = 1;", crashed),
        {"while (get_global_id(0) + get_global_id(1) == 0) sharpened[0] = 1;", hung}}) {
    folder.write("mine/sharpen.cl",
                 fmt::format("kernel void f(global const uint* picture, volatile global uint* sharpened,"
                             "int columns, int lines, float amount) {{ {} }}",
                             body));
    const Outcome outcome = with_timeout("run ./mine --input a.ppm --output out.png");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("failed: " + cause));
    EXPECT_EQ(folder.read("out.png"), folder.read("gl.png"));
    std::filesystem::remove(folder / "out.png");
  }
}

TEST_F(FaultyKernels, AConfigThatHangsCostsTheTunerNeitherItsBudgetNorItsFindings) {
  std::filesystem::create_directory(folder / "mine");
  folder.write("mine/a.cl", head + "while (WAY == 2 && x + y == 0) b[0] = 1;" + copy);
  folder.write("mine/workload.toml",
               "[[variants]]\nkernel = 'a.cl'\ntunables = { way = [1, 2], group = ['8x8'] }");
  const Outcome outcome = with_timeout(
      fmt::format("tune ./mine --backend opencl --size 16x16 --budget {} --tuning t.json", timeout));
  EXPECT_THAT(outcome.words(), ContainsRegex(hung + ".*Tried 2 of 2 configs in [0-9]+ s\\."));
  EXPECT_EQ(Json::parse(folder.read("t.json"))["devices"].at(0)["kernels"].at(0)["config"]["way"], "1");
}

}  // namespace
}  // namespace crosspass
