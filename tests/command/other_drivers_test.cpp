// Every OpenCL kernel on two more implementations, and GL in a window.
#include "tests/support/command.hpp"

namespace crosspass {
namespace {

/// Between them, these run every kernel file but the one that needs PTX.
const std::string every_kernel[] = {
    "verify --backend opencl --pixel-format r8,rgba8,rgba16,r16f,rgba32f --size 37x11 --pattern noise --taps "
    "5 --block 9 --max-error 3 "
    "--set cell=4 --set rows=4 --set run=4 --set group=32 --set copies=2 --set ways=8,1 --set access=buffer",
    "verify --backend opencl --pixel-format rgba32f --size 37x11 --taps 5 --block 9 --set rows=4 --set run=4 "
    "--set group=32 --set "
    "access=image",
    "study divergence shared-memory histogram-strategy --backend opencl --size 33x9 --budget 0.001",
    "bench histogram --backend opencl --variant shared-table --size 99x40 --set group=32 --set launches=1,2 "
    "--explain --budget 0.001",
};

/// Rusticl compiles `strips` for a quarter of a minute, and Oclgrind interprets. Nothing here should time
/// out.
const std::string no_hurry = " --timeout 600";

const std::string emulated_ptx_test = "'" CROSSPASS_EMULATED_PTX_TEST "'";

class OtherDrivers : public CommandTest {
 protected:
  /// In CI, where backends are required, so are these tools.
  [[nodiscard]] bool lacks(const std::string& probe) const {
    const bool missing = shell(probe).status != 0;
    EXPECT_FALSE(missing && std::getenv("CROSSPASS_REQUIRE_BACKENDS") != nullptr && has_software_devices())
        << probe;
    return missing;
  }
};

TEST_F(OtherDrivers, OclgrindFindsNoRaceAndNoStrayAccess) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "Oclgrind and AddressSanitizer each have to be loaded first";
#endif
  if (lacks("command -v oclgrind")) GTEST_SKIP() << "Oclgrind is not installed";
  // The yardstick copy would take an interpreter hours at its usual size. Oclgrind lacks the
  // LLVM intrinsics that optimizing and inlining bring in.
  const std::string oclgrind =
      "oclgrind --data-races --build-options '-cl-opt-disable -Drestrict= -Dalways_inline=noinline' "
      "--uniform-writes --check-api --global-mem-size 262144 --log oclgrind.log";
  for (const std::string& arguments : every_kernel) {
    const Outcome outcome = crosspass(arguments + no_hurry, oclgrind);
    EXPECT_EQ(outcome.status, 0) << arguments << "\n" << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("Oclgrind"));
    EXPECT_EQ(folder.read("oclgrind.log").substr(0, 2000), "") << arguments;
  }

  EXPECT_THAT(shell(oclgrind + " " + emulated_ptx_test).words(), HasSubstr("[ PASSED ] 1 test"));
  EXPECT_EQ(folder.read("oclgrind.log").substr(0, 2000), "");

  folder.write("race.cl", "kernel void f(global const uint* a, global uint* b) { b[0] += a[0]; }");
  EXPECT_NE(crosspass("compare race.cl --size 8x8 --budget 0.001", oclgrind).status, 0);
  EXPECT_THAT(folder.read("oclgrind.log"), HasSubstr("data race"));
}

class Rusticl : public OtherDrivers {
 protected:
  void SetUp() override {
    if (lacks("test -e /etc/OpenCL/vendors/rusticl.icd")) GTEST_SKIP() << "rusticl is not installed";
  }

  [[nodiscard]] Outcome on_rusticl(const std::string& arguments) const {
    return crosspass(arguments + " --cl-device rusticl", "RUSTICL_ENABLE=llvmpipe");
  }
};

TEST_F(Rusticl, RunsEveryKernel) {
  for (const std::string& arguments : every_kernel) {
    const Outcome outcome = on_rusticl(arguments + no_hurry);
    EXPECT_EQ(outcome.status, 0) << arguments << "\n" << outcome.out << outcome.err;
  }
  EXPECT_THAT(
      shell("OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd RUSTICL_ENABLE=llvmpipe " + emulated_ptx_test)
          .words(),
      HasSubstr("[ PASSED ] 1 test"));
}

TEST_F(Rusticl, WorksBesideOpenGl) {
  write_picture("a.ppm");
  for (const std::string arguments :
       {"devices", "verify blur --taps 3 --size 33x9 --variant two-pass --input-on gl-buffer",
        "run blur --backend opencl,gl-compute --input a.ppm --output rusticl.png"}) {
    const Outcome outcome = on_rusticl(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << "\n" << outcome.out << outcome.err;
  }
  ASSERT_EQ(crosspass("run blur --backend gl-fragment --input a.ppm --output gl.png").status, 0);
  EXPECT_EQ(folder.read("rusticl.png"), folder.read("gl.png"));
}

TEST_F(Rusticl, NoDefaultIsInWideVectors) {
  const auto default_for = [&](const std::string& workload) {
    return on_rusticl("select " + workload + " --backend opencl --json -").json()["variant"];
  };
  EXPECT_EQ(default_for("blur"), "runs");
  EXPECT_EQ(default_for("histogram"), "shared-table");
  EXPECT_EQ(default_for("block-sum"), "single-pass");
}

TEST_F(OtherDrivers, ADisplayGivesAGlfwContext) {
  if (lacks("command -v xvfb-run")) GTEST_SKIP() << "Xvfb is not installed";
  // Each command has a server of its own, which would be resetting as the second one started.
  const Outcome outcome = shell(R"(xvfb-run -a "$crosspass" devices &&
xvfb-run -a "$crosspass" verify histogram --size 33x9 --input-on gl-texture --context glfw)");
  EXPECT_EQ(outcome.status, 0) << outcome.words();
  EXPECT_THAT(outcome.words(), testing::ContainsRegex(R"(\* 0 [^*]*through glfw.*through egl)"));
}

}  // namespace
}  // namespace crosspass
