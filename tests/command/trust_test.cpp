// Bad input, bad drivers, and nothing lost.
#include "tests/support/command.hpp"

namespace crosspass {
namespace {

using testing::ContainsRegex;
using BadInput = CommandTest;

TEST_F(BadInput, OnTheCommandLineIsNamedInOneLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"bnech", "did you mean 'bench'?"},
      {"bench blurr", "did you mean 'blur'?"},
      {"bench --sise 5x5", "did you mean '--size'?"},
      {"bench --size 0x5", "a width must be"},
      {"bench --size 20000x20000", "past the limit"},
      {"bench blur --taps 16", "must be odd"},
      {"bench blur --taps 99999999999", "from 1 to 1023"},
      {"bench blur --sigma nan", "finite"},
      {"bench blur --set grop=8x8", "did you mean 'group'?"},
      {"bench blur --variant fsued", "did you mean 'fused'?"},
      {"bench histogram --range 9:3", "is empty"},
      {"bench histogram+blur", "blur takes r8"},
      {"bench --pixel-format rgb8", "did you mean"},
      {"bench --route host-copy --sync-mode events", "no sync mode"},
      {"bench --budget -1", "above 0"},
      {"bench --json - --csv -", "only one file"},
      {"bench --device radeon-9000", "no device matches"},
      {"bench --tuning missing.json", "cannot read missing.json"},
      {"run blur --input a.png", "--output is required"},
      {"study alu", "unknown study"},
  };
  for (const auto& [arguments, cause] : cases) expect_refused(arguments, cause);
}

TEST_F(BadInput, InImagesIsNamedAndLeavesNoOutput) {
  write_picture("a.ppm", {300, 300});
  for (const std::string type : {"png", "jpg", "tif", "webp", "ppm"}) {
    ASSERT_EQ(crosspass("run blur --taps 1 --backend gl-compute --input a.ppm --output whole." + type).status,
              0);
    const std::string whole = folder.read("whole." + type);
    folder.write("cut." + type, whole.substr(0, whole.size() * 2 / 3));
    expect_refused("run blur --input cut." + type + " --output out.png", "cannot read cut." + type);
  }
  folder.write("empty.png", "");
  folder.write("huge.pgm", "P5\n60000 60000\n255\n");
  folder.write("a.svg", R"(<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>)");
  folder.write("a.pdf", "%PDF-1.4\n");
  expect_refused("run blur --input empty.png --output out.png", "it is empty");
  expect_refused("run blur --input . --output out.png", "it is a folder");
  ASSERT_EQ(shell("mkfifo pipe.png").status, 0);
  expect_refused("run blur --input pipe.png --output out.png", "it is a pipe");
  expect_refused("run blur --input nowhere.png --output out.png", "No such file");
  for (const std::string name : {"huge.pgm", "a.svg", "a.pdf"})
    expect_refused("run blur --input " + name + " --output out.png", "cannot read " + name);
  expect_refused("run blur --input a.svg --output out.png", "its format is turned off");
  EXPECT_FALSE(std::filesystem::exists(folder / "out.png"));
}

TEST_F(BadInput, IsRefusedUnderACapOnMemory) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer reserves more address space than any cap";
#endif
  folder.write("deep.json", std::string(1 << 20, '['));
  ASSERT_EQ(shell("truncate -s 8G huge.json").status, 0);
  for (const char* arguments : {"bench --size 65536x65536", "diff deep.json deep.json",
                                "report huge.json --output a.html", "select blur --tuning huge.json"}) {
    const Outcome outcome = crosspass(arguments, "ulimit -v 1000000;");
    EXPECT_EQ(outcome.status, 2) << arguments << ": " << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("past the limit")) << arguments;
  }
}

using NothingLost = CommandTest;

TEST_F(NothingLost, ADestinationIsCheckedBeforeTheWork) {
  write_picture("a.ppm");
  const std::string original = folder.read("a.ppm");
  std::filesystem::create_symlink("a.ppm", folder / "link.ppm");
  for (const std::string output : {"a.ppm", "./a.ppm", "link.ppm"})
    expect_refused("run blur --input a.ppm --output " + output, "would be lost");
  expect_refused("bench --input a.ppm --json a.ppm", "would be lost");
  expect_refused("bench --json missing/r.json", "cannot write missing/r.json");
  expect_refused("tune blur --tuning a.ppm", "cannot read a.ppm");
  expect_refused("run histogram --input a.ppm --output counts.png", "name a .csv");
  EXPECT_EQ(folder.read("a.ppm"), original);

  // Root may write anywhere, unless it gives that up.
  const Outcome locked =
      crosspass("bench --json locked/r.json",
                "mkdir -m 555 locked; $([ $EUID = 0 ] && echo setpriv --bounding-set=-dac_override)");
  EXPECT_EQ(locked.status, 2);
  EXPECT_THAT(locked.err, HasSubstr("Permission denied"));
}

TEST_F(NothingLost, AFullDiskKeepsTheOldFile) {
  write_picture("a.ppm", {600, 600});
  folder.write("out.tif", "old");
  const std::string run = "run blur --taps 3 --backend gl-compute --input a.ppm --output ";
  const Outcome outcome = crosspass(run + "out.tif", "ulimit -f 500; MESA_SHADER_CACHE_DISABLE=true");
  EXPECT_EQ(outcome.status, 2) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("cannot write out.tif"));
  EXPECT_EQ(folder.read("out.tif"), "old");
  EXPECT_THAT(folder.names(), Not(testing::Contains(testing::StartsWith(".crosspass"))));
  EXPECT_THAT(crosspass("list --json /dev/full").err, HasSubstr("No space left"));
}

/// Starts a long bench, and waits until it has shown its first table.
const std::string long_bench = R"(set -m
"$crosspass" bench histogram --backend gl-compute --size $(seq -s, -f %gx64 64 2000) --budget 0.2 --json r.json >log 2>&1 &
until grep -q 'matches the reference' log; do sleep 0.05; done
)";

TEST_F(NothingLost, CtrlCKeepsTheResultsSoFar) {
  EXPECT_EQ(shell(long_bench + "kill -INT -$!; wait $!").status, 130);
  EXPECT_FALSE(Json::parse(folder.read("r.json"))["benchmarks"].empty());
}

TEST_F(NothingLost, AKillLeavesTheOldFileAndNoWorker) {
  folder.write("r.json", "old");
  const Outcome outcome = shell(long_bench + R"(worker=$(cat /proc/$!/task/$!/children); kill -9 $!
for _ in {1..100}; do grep -qs '^State:.[^Z]' /proc/${worker% }/status || exit 0; sleep 0.05; done; exit 1)");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(folder.read("r.json"), "old");
}

TEST_F(NothingLost, AnInterruptedTunerKeepsWhatItFound) {
  const Outcome outcome = shell(R"(set -m
TERM=xterm SHELL=/bin/bash script -qefc "exec \"$crosspass\" tune histogram --backend gl-compute --size 64x64 --exhaustive --tuning t.json" log >/dev/null &
until grep -qs 'tuning histogram: [1-9][0-9]* of' log; do sleep 0.05; done
kill -INT $(cat /proc/$!/task/$!/children); wait $!)");
  EXPECT_EQ(outcome.status, 130);
  EXPECT_FALSE(Json::parse(folder.read("t.json"))["devices"].at(0)["kernels"].empty());
}

class BadDrivers : public CommandTest {
 protected:
  void SetUp() override {
    if (!has_software_devices()) GTEST_SKIP() << "the faults are those of PoCL and Mesa";
  }

  /// With the fault, the backends of `lost` give the reason, and the others still run.
  void expect_survives(const std::string& fault, const std::string& lost, const std::string& reason) const {
    const std::string verify = "verify histogram --size 33x9 --variant global-atomics,image-atomics";
    const Outcome all = crosspass(verify, fault);
    EXPECT_EQ(all.status, 0) << all.words();
    EXPECT_THAT(all.words(), ContainsRegex(lost + " unsupported: .*" + reason));
    EXPECT_THAT(all.words(), HasSubstr("correct in 1 of 1"));
    EXPECT_EQ(crosspass(verify + " --backend " + lost, fault).status, 3);
  }
};

TEST_F(BadDrivers, NoOpenClPlatform) {
  expect_survives("mkdir -p none; OCL_ICD_VENDORS=$PWD/none", "opencl", "no OpenCL driver is installed");
}
TEST_F(BadDrivers, APlatformWithNoDevices) {
  expect_survives("POCL_DEVICES=none", "opencl", "has no devices");
}
TEST_F(BadDrivers, NoEglDriver) {
  expect_survives("DISPLAY= __EGL_VENDOR_LIBRARY_FILENAMES=/dev/null", "gl-compute", "EGL");
}
TEST_F(BadDrivers, NoEglLibrary) {
  expect_survives("touch libEGL.so.1; DISPLAY= LD_LIBRARY_PATH=$PWD", "gl-fragment", "EGL is not installed");
}
TEST_F(BadDrivers, AnOpenClDriverThatCrashesAsItStarts) {
  const std::string fault = "OCL_ICD_VENDORS='" CROSSPASS_CRASHING_DRIVER "'";
  expect_survives(fault, "opencl", "crashed the process");
  write_picture("a.ppm");
  EXPECT_THAT(crosspass("run blur --taps 3 --input a.ppm --output a.png", fault).err,
              HasSubstr("blur: gl-compute"));
}
TEST_F(BadDrivers, AnEglDriverThatCrashesAsItStarts) {
  folder.write(
      "egl.json",
      Json{{"file_format_version", "1.0.0"}, {"ICD", {{"library_path", CROSSPASS_CRASHING_DRIVER}}}}.dump());
  expect_survives("DISPLAY= __EGL_VENDOR_LIBRARY_FILENAMES=$PWD/egl.json", "gl-compute",
                  "crashed the process");
}
TEST_F(BadDrivers, GlOlderThan43) {
  expect_survives("MESA_GL_VERSION_OVERRIDE=3.3COMPAT", "gl-compute", "OpenGL 4.3");
}

TEST_F(BadDrivers, ADeadDisplayFallsBackToEgl) {
  const std::string verify = "verify histogram --size 9x9 --backend gl-compute";
  EXPECT_EQ(crosspass(verify, "DISPLAY=unix/:4093").status, 0);
  const Outcome forced = crosspass(verify + " --context glfw", "DISPLAY=unix/:4093");
  EXPECT_EQ(forced.status, 3);
  EXPECT_THAT(forced.words(), HasSubstr("GLFW has no display"));
}

TEST_F(BadDrivers, SmallGroupsAndSmallMemory) {
  EXPECT_EQ(crosspass("verify histogram block-sum --size 33x9 --backend opencl", "POCL_MAX_WORK_GROUP_SIZE=2")
                .status,
            0);
  const Outcome refused =
      crosspass("verify histogram --backend opencl --variant global-atomics --set group=8x8",
                "POCL_MAX_WORK_GROUP_SIZE=2");
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.words(), HasSubstr("limit of 2 invocations"));

  write_picture("wide.ppm", {20000, 2});
  EXPECT_THAT(crosspass("run blur --taps 3 --input wide.ppm --output a.png --backend gl-fragment").err,
              HasSubstr("limit of 16384 pixels a side"));
  EXPECT_THAT(
      crosspass("run blur --taps 3 --input wide.ppm --output a.png --backend gl-fragment,gl-compute").err,
      HasSubstr("blur: gl-compute"));
}

TEST_F(BadDrivers, ACompilerThatFailsIsADriverFailure) {
  const Outcome outcome = crosspass("verify histogram --size 9x9", "POCL_EXTRA_BUILD_FLAGS=-Dposition=+");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.words(), ContainsRegex("does not compile.* gl-fragment/scatter correct"));
}

TEST_F(BadDrivers, RunSaysWhyItPassedABackendOver) {
  write_picture("a.ppm");
  const std::string run = "run histogram --input a.ppm --output -";
  const std::string fault = "POCL_EXTRA_BUILD_FLAGS=-Dkernel=+";
  const Outcome outcome = crosspass(run, fault);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.words(),
              ContainsRegex("histogram: opencl .* failed: .*does not compile.* histogram: gl-compute"));
  EXPECT_EQ(outcome.out, crosspass(run).out);
  EXPECT_EQ(crosspass(run + " --backend opencl", fault).status, 3);
}

TEST_F(BadDrivers, SoftwareIsLabelledAndRequireGpuRefusesIt) {
  EXPECT_THAT(crosspass("bench histogram --size 9x9 --budget 0.01").words(),
              ContainsRegex("software, driver .* on software drivers"));
  const Outcome outcome = crosspass("bench histogram --require-gpu");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.words(), HasSubstr("leave out --require-gpu"));
}

}  // namespace
}  // namespace crosspass
