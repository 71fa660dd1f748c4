// Ordinary files, against independent decoders and OpenCV's blur.
#include <fmt/format.h>
#include <tiffio.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "harness/cli/image_file.hpp"
#include "harness/verify/patterns.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/opencv.hpp"

namespace crosspass {
namespace {

namespace fs = std::filesystem;
using Channels = std::vector<cv::Mat>;

/// OpenCV converts CMYK and misreads planar files, so TIFFs go through libtiff.
Channels decode_tiff(const std::string& path) {
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(TIFFOpen(path.c_str(), "r"), TIFFClose);
  const auto field = [&]<class Value>(ttag_t tag, Value value) {
    return TIFFGetFieldDefaulted(tiff.get(), tag, &value), static_cast<int>(value);
  };
  const int samples = field(TIFFTAG_SAMPLESPERPIXEL, std::uint16_t{});
  const int planes = field(TIFFTAG_PLANARCONFIG, std::uint16_t{}) == PLANARCONFIG_SEPARATE ? samples : 1;
  const int bits = field(TIFFTAG_BITSPERSAMPLE, std::uint16_t{});
  Channels channels;
  for (int plane = 0; plane < planes; ++plane) {
    cv::Mat pixels(field(TIFFTAG_IMAGELENGTH, 0U), field(TIFFTAG_IMAGEWIDTH, 0U),
                   CV_MAKETYPE(bits == 8    ? CV_8U
                               : bits == 16 ? CV_16U
                                            : CV_32F,
                               samples / planes));
    for (int y = 0; y < pixels.rows; ++y) TIFFReadScanline(tiff.get(), pixels.ptr(y), y, plane);
    Channels own;
    cv::split(pixels, own);
    channels.append_range(own);
  }
  return channels;
}

Channels decode(const std::string& path, std::size_t wanted) {
  if (path.ends_with(".tif") && !path.contains("palette")) return decode_tiff(path);
  Channels channels;
  cv::split(cv::imread(path, path.ends_with(".jpg") ? cv::IMREAD_ANYCOLOR : cv::IMREAD_UNCHANGED), channels);
  if (channels.size() >= 3) std::swap(channels[0], channels[2]);
  if (wanted == 2 && channels.size() == 4) return {channels[0], channels[3]};
  return channels;
}

Channels channels_of(const ImageFile& file) {
  Channels all;
  for (std::size_t i = 0; i < file.traits.channels.size(); ++i)
    cv::extractChannel(as_mat(file.planes[i / 4].view()), all.emplace_back(), static_cast<int>(i % 4));
  return all;
}

void expect_blurred(const Channels& actual, const Channels& original, const std::string& name) {
  ASSERT_GE(actual.size(), original.size()) << name;
  for (std::size_t i = 0; i < original.size(); ++i) {
    cv::Mat blurred;
    cv::GaussianBlur(original[i], blurred, {5, 5}, 1.5);
    const double tolerance = blurred.depth() == CV_32F ? 1e-5 : 0;
    EXPECT_TRUE(same_pixels(as_view(actual[i]), as_view(blurred), {tolerance, tolerance}))
        << name << ", channel " << i;
  }
}

using SharedImages = DeviceTest;

TEST_F(SharedImages, EachGivesWhatAnIndependentDecoderAndOpenCvGive) {
  const fs::path images = source_path("../shared/images");
  if (!fs::exists(images)) GTEST_SKIP() << "the public test images are not at " << images;
  const Folder folder;
  int files = 0;
  for (const auto& entry : fs::recursive_directory_iterator(images)) {
    const std::string path = entry.path().string();
    if (!path.ends_with(".png") && !path.ends_with(".jpg") && !path.ends_with(".tif")) continue;
    if (path.ends_with("-12.tif") || path.ends_with("-32.tif")) {
      EXPECT_THAT(refusal_of([&] { read_image_file(path); }),
                  testing::AllOf(HasSubstr(path), testing::ContainsRegex("12|32-bit integers")));
      continue;
    }
    const ImageFile file = read_image_file(path);
    const Channels original = decode(path, file.traits.channels.size());
    for (const Backend backend : all_backends) {
      ImageFile blurred{file.traits};
      blurred.planes.push_back(
          run(blur_workload(), backend, file.planes[0].view(), {{"taps", "5"}, {"sigma", "1.5"}}));
      write_image_file(folder / "out.tif", blurred);
      expect_blurred(decode_tiff(folder / "out.tif"), original, path + " on " + to_string(backend));
    }
    ++files;
  }
  EXPECT_GT(files, 150);
}

using ImageFiles = CommandTest;

TEST_F(ImageFiles, OtherFormsKeepTheirValuesInAndOut) {
  const auto picture = [](PixelFormat format, int channels) {
    Channels all;
    const Image noise = make_pattern(Pattern::noise, {{37, 23}, format});
    cv::split(as_mat(noise.view()), all);
    all.resize(channels);
    cv::Mat merged;
    cv::merge(all, merged);
    return format.is_float() ? cv::Mat(merged * 7 - cv::Scalar::all(2)) : merged;
  };
  const std::pair<std::string, cv::Mat> forms[] = {
      {".bmp", picture(formats::rgba8, 3)},   {".ppm", picture(formats::rgba8, 3)},
      {".pgm", picture(formats::rgba16, 1)},  {".pfm", picture(formats::rgba32f, 3)},
      {".pfm", picture(formats::rgba32f, 1)}, {".webp", picture(formats::rgba8, 3)},
      {".tif", picture(formats::rgba32f, 1)}, {".tif", picture(formats::rgba32f, 4)},
      {".png", picture(formats::rgba16, 4)},  {".ppm", picture(formats::rgba16, 3)}};
  for (const auto& [suffix, pixels] : forms) {
    ASSERT_TRUE(cv::imwrite(folder / ("in" + suffix), pixels));
    const std::string output = "out" + (suffix == ".webp" ? ".png" : suffix);
    const Outcome outcome = crosspass(fmt::format(
        "run blur --taps 5 --sigma 1.5 --backend gl-compute --input in{} --output {}", suffix, output));
    ASSERT_EQ(outcome.status, 0) << suffix << ": " << outcome.err;
    const Channels actual = decode(folder / output, 0);
    EXPECT_EQ(actual.size(), pixels.channels()) << suffix;
    expect_blurred(actual, decode(folder / ("in" + suffix), 0), suffix);
  }
}

TEST_F(ImageFiles, OddNamesWorkAndAProfileTravels) {
  ImageFile file{traits_for(formats::rgba8)};
  file.planes.push_back(make_pattern(Pattern::noise, {{20, 10}, formats::rgba8}));
  file.traits.profile = std::string(200, 'p');
  write_image_file(folder / "a.tif", file);
  fs::rename(folder / "a.tif", folder / "Café au lait[1]");
  ASSERT_EQ(
      crosspass("run blur --taps 5 --sigma 1.5 --input 'Café au lait[1]' --output 'é (2)[x].TIF'").status, 0);
  const ImageFile result = read_image_file(folder / "é (2)[x].TIF");
  EXPECT_EQ(result.traits.profile, file.traits.profile);
  expect_blurred(channels_of(result), channels_of(file), "the profiled file");
}

TEST_F(ImageFiles, PagesAreNotDroppedButAPreviewIs) {
  const cv::Mat page(9, 21, CV_8UC1, cv::Scalar(7));
  ASSERT_TRUE(cv::imwrite(folder / "stack.tif", std::vector{page, page, page}));
  expect_refused("run blur --input stack.tif --output a.tif", "cannot read stack.tif: it has 3 pages");

  const cv::Mat preview(5, 11, CV_8UC1, cv::Scalar(9));
  ASSERT_TRUE(cv::imwrite(folder / "mixed.tif", std::vector{page, preview, page}));
  expect_refused("run blur --input mixed.tif --output a.tif", "cannot read mixed.tif: it has 3 pages");

  ASSERT_TRUE(cv::imwrite(folder / "preview.tif", std::vector{page, preview}));
  EXPECT_THAT(crosspass("run histogram --input preview.tif --output -").out,
              HasSubstr("\n7,189\n8,0\n9,0\n"));
}

TEST_F(ImageFiles, AFormatThatWouldLoseDepthOrChannelsIsRefused) {
  for (const auto& [name, type] :
       {std::pair("deep.png", CV_16UC3), {"alpha.png", CV_8UC4}, {"float.tif", CV_32FC1}}) {
    ASSERT_TRUE(cv::imwrite(folder / name, cv::Mat(8, 8, type, cv::Scalar::all(9))));
  }
  expect_refused("run blur --input deep.png --output a.jpg", "would lose the depth of its 16-bit integers");
  expect_refused("run blur --input float.tif --output a.png", "would lose the depth of its 32-bit floats");
  expect_refused("run blur --input alpha.png --output a.jpg", "would not keep its channels (r, g, b, a)");
  expect_refused("run blur --input alpha.png --output a.xyz", "cannot write a.xyz");
}

}  // namespace
}  // namespace crosspass
