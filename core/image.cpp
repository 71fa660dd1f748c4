#include "crosspass/image.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <vector>

#include "core/fail.hpp"
#include "core/samples.hpp"
#include "core/text.hpp"

namespace crosspass {

Image::Image(Shape shape) : shape_(shape) {
  // OpenCL on a CPU can work in place on memory with this alignment.
  constexpr std::size_t small_alignment = 128;
  // Touching a photo's small pages for the first time takes as long as blurring it.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool huge = shape.bytes() >= 2 * huge_page;
  void* data = nullptr;
  if (posix_memalign(&data, huge ? huge_page : small_alignment, shape.bytes()) != 0) throw std::bad_alloc();
  data_.reset(static_cast<std::byte*>(data));
  if (huge) madvise(data, shape.bytes(), MADV_HUGEPAGE);
}

void Image::Release::operator()(std::byte* data) const { std::free(data); }

Image::Image(ConstImageView pixels) : Image(pixels.shape) { copy_pixels(pixels, view()); }

void copy_pixels(ConstImageView from, ImageView to) {
  if (from.shape != to.shape) bad_input("cannot copy between images of different shapes");
  for (int y = 0; y < from.shape.size.height; ++y)
    std::memcpy(to.row(y), from.row(y), from.shape.row_bytes());
}

double sample_at(ConstImageView image, int index, int y) {
  return with_sample_type(image.shape.format, [&]<class Sample>(Sample) {
    return static_cast<double>(samples_in_row<Sample>(image, y)[index]);
  });
}

void set_sample(ImageView image, int index, int y, double value) {
  with_sample_type(image.shape.format, [&]<class Sample>(Sample) {
    samples_in_row<Sample>(image, y)[index] = static_cast<Sample>(value);
  });
}

void check_image_size(Size size) {
  if (size.width < 1 || size.height < 1) bad_input("an image of {} has no pixels", to_string(size));
  if (size.width > max_image_side || size.height > max_image_side || size.area() > max_image_pixels) {
    bad_input("an image of {} is past the limit of {} pixels a side and {} in all", to_string(size),
              max_image_side, max_image_pixels);
  }
}

std::string to_string(Size size) { return fmt::format("{}x{}", size.width, size.height); }

std::string to_string(PixelFormat format) {
  const std::string_view suffix = format.is_float()                  ? "f"
                                  : format.is_unorm()                ? ""
                                  : format.type == SampleType::int32 ? "i"
                                                                     : "ui";
  return fmt::format("{}{}{}", std::string_view("rgba").substr(0, format.channels), 8 * format.sample_bytes(),
                     suffix);
}

Size parse_size(std::string_view text) {
  constexpr std::string_view times = "×";
  std::string plain = lower_case(text);
  if (const auto at = plain.find(times); at != std::string::npos) plain.replace(at, times.size(), "x");
  const auto sides = split(plain, 'x');
  if (sides.size() != 2) bad_input("a size is written WIDTHxHEIGHT, as in 1920x1080, not '{}'", text);
  return {parse_integer(sides[0], "a width", 1, max_image_side),
          parse_integer(sides[1], "a height", 1, max_image_side)};
}

std::vector<PixelFormat> all_pixel_formats() {
  using enum SampleType;
  std::vector<PixelFormat> all;
  for (const SampleType type : {unorm8, unorm16, float16, float32, uint8, uint16, uint32, int32}) {
    for (const int channels : {1, 2, 4}) all.push_back({type, channels});
  }
  return all;
}

PixelFormat parse_pixel_format(std::string_view text) {
  static const std::vector<PixelFormat> all = all_pixel_formats();
  static const auto names = strings_of(all);
  return all[choose_name(text, names, "pixel format")];
}

}  // namespace crosspass
