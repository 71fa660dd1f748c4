// Users' own kernels through the command. The first two tests are docs/tutorial.md.
#include "tests/support/command.hpp"

namespace crosspass {
namespace {

using testing::ContainsRegex;

class OwnKernels : public CommandTest {
 protected:
  void SetUp() override {
    std::filesystem::copy(source_path("examples/tutorial"), folder / "",
                          std::filesystem::copy_options::recursive);
  }
};

TEST_F(OwnKernels, TheBlurPortGoesFromDifferentToEqual) {
  const Outcome first =
      crosspass("compare blur/blur.frag blur/port.comp --size 640x360 --budget 0.02 --diff-image diff.png");
  EXPECT_EQ(first.status, 1);
  for (const char* fault :
       {"15 taps wide and 1 tall, where that of blur.frag is 17 by 1", "weights sum to 0.95",
        "its 8x8 groups cover only 32 pixels", "makes 4 outputs", "12 KiB of shared memory",
        "holds a vec4 for each pixel of r16f", "computes its own weights"}) {
    EXPECT_THAT(first.words(), HasSubstr(fault));
  }
  EXPECT_TRUE(folder.read("diff.png").starts_with("\x89PNG"));

  const Outcome second = crosspass("compare blur/blur.frag blur/fixed.comp --size 640x360 --budget 0.02");
  EXPECT_EQ(second.status, 0) << second.words();
  EXPECT_THAT(second.words(), HasSubstr("Both agree"));
}

TEST_F(OwnKernels, TheHistogramGoesFromWrongToCorrect) {
  const Outcome first =
      crosspass("bench ./histogram --backend gl-compute --variant one_group.comp --explain --budget 0.02");
  EXPECT_THAT(first.words(), HasSubstr("never clears it"));
  EXPECT_THAT(first.words(), HasSubstr("too few to fill the device"));

  const Outcome second =
      crosspass("bench ./histogram --backend gl-compute --variant many_groups.comp --explain --budget 0.02");
  EXPECT_EQ(second.status, 0) << second.words();
  EXPECT_THAT(second.words(), HasSubstr("matches the reference bit for bit"));
  EXPECT_THAT(second.words(), Not(ContainsRegex("never clears|too few")));
}

TEST_F(OwnKernels, ANewWorkloadServesEveryCommand) {
  ASSERT_EQ(crosspass("new 'my work'").status, 0);
  expect_refused("new 'my work'", "exists already");
  write_picture("a.ppm");
  const std::string mine = " './my work' ";
  for (const std::string& arguments :
       {"verify" + mine, "list" + mine, "bench" + mine + "--size 64x48 --budget 0.01",
        "tune" + mine + "--size 64x48", "select" + mine, "run" + mine + "--input a.ppm --output b.png",
        std::string("verify './my work+histogram' --size 64x48"),
        std::string("compare my\\ work/sharpen.{frag,comp} --set amount=0.25 --size 64x48 --budget 0.01")}) {
    const Outcome outcome = crosspass(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << "\n" << outcome.words();
  }
  expect_refused("compare my\\ work/sharpen.frag", "sharpen.frag:4: 'amount' (float) has no value");
}

TEST_F(OwnKernels, AManifestOfVersionOneIsHeldToItsExpectedImage) {
  std::filesystem::copy(source_path("tests/formats/workload-1"), folder / "old");
  write_picture("old/in.ppm");
  ASSERT_EQ(crosspass("run ./old --input old/in.ppm --output old/out.png").status, 0);
  EXPECT_THAT(crosspass("verify ./old").words(), HasSubstr("1 cases passed"));
  ASSERT_EQ(crosspass("run blur --input old/in.ppm --output old/out.png").status, 0);
  EXPECT_EQ(crosspass("verify ./old").status, 1);
}

TEST_F(OwnKernels, AKernelThatDoesNotCompileIsBadInput) {
  folder.write("bad.frag", "#version 330\nout vec4 o;\nvoid main() { o = nonsense; }");
  const Outcome outcome = crosspass("compare bad.frag --size 8x8");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.words(), HasSubstr("bad.frag:3"));
}

}  // namespace
}  // namespace crosspass
