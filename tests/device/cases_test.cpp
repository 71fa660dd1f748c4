// Small inputs on which programs of this kind have failed.
#include <cmath>

#include "tests/support/devices.hpp"

namespace crosspass {
namespace {

class Cases : public DeviceTest, public testing::WithParamInterface<Backend> {
 protected:
  [[nodiscard]] static Lineup all_here() { return {.backends = {GetParam()}, .all_variants = true}; }
  static Image flat(Size size, PixelFormat format, double value) {
    return image_of({size, format}, [&](int, int, int) { return value; });
  }
};

TEST_P(Cases, ARampFillsEveryBinOnce) {
  const Image ramp = image_of({{256, 1}, formats::r8}, [](int x, int, int) { return x; });
  const Image counts = run(histogram_workload(), GetParam(), ramp.view());
  EXPECT_EQ(std::ranges::count(counts.as<std::uint32_t>().first(256), 1), 256);
  EXPECT_GE(expect_right(histogram_workload(), Image(ramp.view()), {}, all_here()).size(), 2);
}

TEST_P(Cases, OneColourCountsTheSameTwiceInARow) {
  Image colour =
      image_of({{640, 480}, formats::rgba8}, [](int, int, int channel) { return 10 * (channel + 1); });
  const Image counts = run(histogram_workload(), GetParam(), colour.view());
  for (int channel = 0; channel < 3; ++channel)
    EXPECT_EQ(counts.as<std::uint32_t>()[40 * (channel + 1) + channel], 307'200);
  EXPECT_GE(expect_right(histogram_workload(), std::move(colour), {}, all_here()).size(), 2);
}

TEST_P(Cases, AFlatImageCountsPastWhatAFloatHolds) {
  Image input = flat({4097, 4097}, formats::r8, 7);
  EXPECT_EQ(reference_of(histogram_workload(), input.view()).image.as<std::uint32_t>()[7], 16'785'409);
  const bool blends = GetParam() == Backend::gl_fragment;
  // With 512 groups, a table's counts leave no room for tickets and are totalled in two halves.
  const Lineup lineup =
      blends ? only(GetParam(), "scatter", {{"layers", {"1"}}})
             : only(GetParam(), "shared-table",
                    {{"group", {"64"}},
                     {"fill", {std::to_string(64 * 512 / device(GetParam()).info().limits.compute_units)}}});
  EXPECT_EQ(expect_right(histogram_workload(), std::move(input), {}, lineup).size(), 1);
}

TEST_P(Cases, ABlockSumPasses32Bits) {
  Image input = flat({4105, 4105}, formats::r8, 255);
  EXPECT_EQ(run(block_sum_workload(), GetParam(), input.view(), {{"block", "4105"}}).as<std::uint64_t>()[0],
            4'297'011'375);
  EXPECT_FALSE(expect_right(block_sum_workload(), std::move(input), {{"block", "4105"}}, all_here()).empty());
}

TEST_P(Cases, WhiteBlocksOf16BitsAreExactOnEitherSideOf32Bits) {
  for (const char* block : {"256", "257"}) {
    EXPECT_FALSE(expect_right(block_sum_workload(), flat({300, 257}, formats::rgba16, 65535),
                              {{"block", block}}, all_here())
                     .empty());
  }
}

TEST_P(Cases, EveryValueOf16BitsMayHaveItsOwnBin) {
  const std::vector<Result> rows =
      expect_right(histogram_workload(), make_pattern(Pattern::noise, {{67, 19}, formats::rgba16}),
                   {{"bins", "65536"}}, only(GetParam()));
  ASSERT_EQ(rows.size(), 1);
  if (GetParam() == Backend::opencl && device(GetParam()).info().limits.shared_bytes > sizeof(std::uint32_t)
                                                                                           << 16) {
    EXPECT_EQ(rows[0].variant, "strips");
  }
}

TEST_P(Cases, FewOnesAreSummedExactlyInLargeGroups) {
  Lineup lineup = all_here();
  lineup.tunables = {{"group", {"256"}}};
  for (const int count : {1, 16, 255, 257}) {
    EXPECT_EQ(
        run(block_sum_workload(), GetParam(), flat({count, 1}, formats::r8, 1).view(), {{"block", "512"}})
            .as<std::uint64_t>()[0],
        count);
    EXPECT_FALSE(
        expect_right(block_sum_workload(), flat({count, 1}, formats::r8, 1), {{"block", "512"}}, lineup)
            .empty());
  }
}

TEST_P(Cases, WhiteStaysWhiteAndEdgesAreRight) {
  for (const Size size : {Size{3, 3}, Size{40, 40}}) {
    EXPECT_TRUE(same_pixels(run(blur_workload(), GetParam(), flat(size, formats::rgba8, 255).view()).view(),
                            flat(size, formats::rgba8, 255).view()));
    Image corner = image_of({size, formats::rgba8}, [](int x, int y, int) { return x + y == 0 ? 255 : 0; });
    EXPECT_EQ(expect_right(blur_workload(), std::move(corner), {}, only(GetParam())).size(), 1);
  }
}

TEST_P(Cases, TheWidestBlurIsExact) {
  for (const PixelFormat format : {formats::rgba8, formats::r16}) {
    EXPECT_EQ(expect_right(blur_workload(), make_pattern(Pattern::noise, {{70, 33}, format}),
                           {{"taps", "1023"}}, only(GetParam()))
                  .size(),
              1);
  }
}

TEST_P(Cases, AWideFlatBlurOfANarrowImageIsExact) {
  for (const PixelFormat format : {formats::r8, formats::rgba8}) {
    EXPECT_GE(expect_right(blur_workload(), make_pattern(Pattern::noise, {{6, 383}, format}),
                           {{"taps", "101"}, {"sigma", "50"}}, all_here())
                  .size(),
              2);
    // The widest for which `matrix` is the default in every format.
    EXPECT_EQ(expect_right(blur_workload(), make_pattern(Pattern::noise, {{6, 383}, format}),
                           {{"taps", "65"}, {"sigma", "50"}}, only(GetParam()))
                  .size(),
              1);
  }
}

TEST_P(Cases, NansInfinitiesAndHugeFloatsGoWhereTheReferenceHasThem) {
  const double specials[] = {NAN, INFINITY, -INFINITY, 3e38, 3e38, -1e-42, 1, 0};
  const auto image = [&] {
    return image_of({{200, 9}, formats::r32f},
                    [&](int x, int y, int) { return y >= 4 && x % 25 < 3 ? specials[x / 25] : 0.01 * x; });
  };
  Lineup lineup = all_here();
  lineup.tunables = {{"rows", {"4"}}, {"run", {"4"}}};
  EXPECT_GE(expect_right(blur_workload(), image(), {{"taps", "3"}}, lineup).size(), 2);
  EXPECT_GE(expect_right(histogram_workload(), image(), {}, lineup).size(), 2);
}

INSTANTIATE_TEST_SUITE_P(All, Cases, testing::ValuesIn(all_backends),
                         [](const auto& backend) { return test_name(to_string(backend.param)); });

using ImageCases = DeviceTest;

TEST_F(ImageCases, AHalfFloatClImageGetsADefaultThatIsRight) {
  Lineup lineup = only(Backend::opencl);
  lineup.placement = {Place::cl_image};
  EXPECT_EQ(expect_right(block_sum_workload(), make_pattern(Pattern::ramp, {{49, 7}, formats::r16f}),
                         {{"block", "2"}}, lineup)
                .size(),
            1);
}

using GroupCases = DeviceTest;

TEST_F(GroupCases, MoreGroupsThanOneAxisHolds) {
  for (const Backend backend : {Backend::opencl, Backend::gl_compute}) {
    const Lineup lineup = only(backend, "global-atomics", {{"group", {"256"}}});
    EXPECT_EQ(expect_right(histogram_workload(), make_pattern(Pattern::noise, {{4096, 4096}, formats::r8}),
                           {}, lineup)
                  .size(),
              1);
  }
}

TEST_F(GroupCases, EveryGroupGivesTheSameOutput) {
  for (const Backend backend : {Backend::opencl, Backend::gl_compute}) {
    for (const Size size : {Size{1, 1}, {1, 37}, {37, 1}, {641, 479}}) {
      const Lineup lineup = only(backend, "two-pass", {{"group", {"1x1", "8x8", "16x16", "64x1"}}});
      EXPECT_EQ(expect_right(blur_workload(), make_pattern(Pattern::noise, {size, formats::rgba8}),
                             {{"taps", "5"}}, lineup)
                    .size(),
                4);
    }
  }
}

}  // namespace
}  // namespace crosspass
