// The references are held to OpenCV, and every kernel to the references.
#include <fmt/core.h>

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "harness/verify/patterns.hpp"
#include "tests/support/opencv.hpp"
#include "tests/support/support.hpp"
#include "workloads/blur/gaussian.hpp"

namespace crosspass {
namespace {

void expect_opencv_blur(const Image& input, int taps, double sigma, bool replicate = false) {
  Settings parameters{{"border", replicate ? "replicate" : "reflect101"}};
  if (taps != 0) parameters.set("taps", std::to_string(taps));
  if (sigma != 0) parameters.set("sigma", fmt::format("{}", sigma));
  const Expected ours = reference_of(blur_workload(), input.view(), parameters);

  cv::Mat theirs;
  cv::GaussianBlur(as_mat(input.view()), theirs, {taps, taps}, sigma, sigma,
                   replicate ? cv::BORDER_REPLICATE : cv::BORDER_REFLECT_101);
  EXPECT_TRUE(same_pixels(as_view(theirs), ours.image.view(), ours.tolerance))
      << to_string(input.shape().format) << " " << to_string(input.shape().size) << " "
      << to_string(parameters);
}

TEST(BlurReference, HasTheDocumentedWeights) {
  const Problem problem = make_problem(blur_workload(), {{1, 1}, formats::r8}, {{"sigma", "2"}});
  EXPECT_THAT(gaussian_for(problem).weights, testing::ElementsAre(52, 45, 31, 16, 7, 2, 1));
  EXPECT_EQ(to_string(make_problem(blur_workload(), problem.shape).parameters),
            "border=reflect101,sigma=5,taps=17");
}

TEST(BlurReference, EqualsOpenCv) {
  for (const PixelFormat format :
       {formats::r8, formats::rgba8, formats::r16, formats::rgba16, formats::r32f, formats::rgba32f}) {
    for (const Size size : {Size{1, 1}, Size{3, 3}, Size{1, 37}, Size{37, 1}, Size{67, 45}}) {
      const Image input = make_pattern(Pattern::noise, {size, format});
      for (const int taps : {1, 3, 5, 7, 9, 11, 17, 33, 255}) {
        for (const double sigma : {0.0, 0.3, 2.0, 5.0, 40.0})
          expect_opencv_blur(input, taps, sigma, taps % 4 == 3);
      }
      for (const double sigma : {0.05, 0.25, 0.75, 1.25, 3.3, 12.0}) expect_opencv_blur(input, 0, sigma);
    }
  }
}

TEST(BlurReference, EqualsOpenCvAtEveryWidth) {
  const Image input = make_pattern(Pattern::noise, {{24, 5}, formats::r8});
  for (int taps = 1; taps <= max_blur_taps; taps += 2) expect_opencv_blur(input, taps, 0);
}

TEST(BlurReference, EqualsOpenCvOnACornerImpulse) {
  expect_opencv_blur(
      image_of({{20, 20}, formats::r8}, [](int x, int y, int) { return x + y == 0 ? 255 : 0; }), 5, 1);
}

TEST(BlurParameters, AreChecked) {
  const auto refusal = [](const Settings& given) {
    return refusal_of([&] { make_problem(blur_workload(), {{1, 1}, formats::r8}, given); });
  };
  EXPECT_THAT(refusal({{"taps", "16"}}), HasSubstr("must be odd"));
  EXPECT_THAT(refusal({{"taps", "1025"}}), HasSubstr("from 1 to 1023"));
  EXPECT_THAT(refusal({{"sigma", "nan"}}), HasSubstr("finite"));
  EXPECT_THAT(refusal({{"sigma", "1e300"}}), HasSubstr("past the limit of 1023"));
  EXPECT_THAT(refusal({{"sigmas", "1"}}), HasSubstr("did you mean 'sigma'?"));
}

TEST(HistogramReference, EqualsOpenCv) {
  for (const auto& [format, bins, low, high] : {std::tuple(formats::rgba8, 256, 0, 256),
                                                {formats::rgba8, 16, 32, 160},
                                                {formats::rgba16, 1024, 0, 65536}}) {
    const Image input = make_pattern(Pattern::noise, {{67, 45}, format});
    const Image ours =
        reference_of(histogram_workload(), input.view(),
                     {{"bins", std::to_string(bins)}, {"range", fmt::format("{}:{}", low, high)}})
            .image;
    for (int channel = 0; channel < 4; ++channel) {
      cv::Mat theirs;
      cv::calcHist(std::vector{as_mat(input.view())}, {channel}, cv::noArray(), theirs, {bins},
                   {static_cast<float>(low), static_cast<float>(high)});
      for (int bin = 0; bin < bins; ++bin)
        ASSERT_EQ(ours.as<std::uint32_t>()[4 * bin + channel], theirs.at<float>(bin)) << bin;
      EXPECT_EQ(ours.as<std::uint32_t>()[4 * bins + channel], 67 * 45 - cv::sum(theirs)[0]);
    }
  }
}

TEST(HistogramReference, PutsHighInTheLastBinAndNanApart) {
  const double values[] = {0, 0.25, 0.999, 1, NAN, -0.5, INFINITY, -1e-40};
  const Image input = image_of({{8, 1}, formats::r32f}, [&](int x, int, int) { return values[x]; });
  const Image counts = reference_of(histogram_workload(), input.view(), {{"bins", "4"}}).image;
  EXPECT_EQ(std::vector(counts.as<std::uint32_t>().begin(), counts.as<std::uint32_t>().end()),
            (std::vector<std::uint32_t>{2, 1, 0, 2, 3}));
}

TEST(BlockSumReference, EqualsOpenCvWithPartialEdgeBlocks) {
  const Image input = make_pattern(Pattern::noise, {{67, 45}, formats::rgba16});
  const Image sums = reference_of(block_sum_workload(), input.view(), {{"block", "20"}}).image;
  ASSERT_EQ(sums.shape().size, (Size{4 * 4, 3}));
  for (int block = 0; block < 12; ++block) {
    const cv::Scalar theirs = cv::sum(
        as_mat(input.view())(cv::Rect(block % 4 * 20, block / 4 * 20, 20, 20) & cv::Rect(0, 0, 67, 45)));
    for (int channel = 0; channel < 4; ++channel)
      EXPECT_EQ(sums.as<std::uint64_t>()[4 * block + channel], theirs[channel]);
  }
}

}  // namespace
}  // namespace crosspass
