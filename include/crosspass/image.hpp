#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace crosspass {

struct Size {
  int width = 0;
  int height = 0;

  [[nodiscard]] constexpr std::int64_t area() const { return std::int64_t{width} * height; }
  auto operator<=>(const Size&) const = default;
};

/// The largest image: either side, and both together.
inline constexpr int max_image_side = 65536;
inline constexpr std::int64_t max_image_pixels = std::int64_t{16384} * 16384;

/// Shaders see `unorm` samples as 0 to 1 and `uint` samples as they are; in memory they are alike.
enum class SampleType { unorm8, unorm16, float16, float32, uint8, uint16, uint32, int32 };

struct PixelFormat {
  SampleType type = SampleType::unorm8;
  int channels = 4;  ///< 1, 2 or 4.

  [[nodiscard]] constexpr int sample_bytes() const {
    if (type == SampleType::unorm8 || type == SampleType::uint8) return 1;
    return type == SampleType::float32 || type >= SampleType::uint32 ? 4 : 2;
  }
  [[nodiscard]] constexpr int pixel_bytes() const { return sample_bytes() * channels; }
  [[nodiscard]] constexpr bool is_float() const {
    return type == SampleType::float16 || type == SampleType::float32;
  }
  [[nodiscard]] constexpr bool is_unorm() const {
    return type == SampleType::unorm8 || type == SampleType::unorm16;
  }
  auto operator<=>(const PixelFormat&) const = default;
};

/// The integer format whose pixel has the same bits.
constexpr PixelFormat bare_bits(PixelFormat format) {
  const int bytes = format.pixel_bytes();
  if (bytes < 4) return {bytes == 1 ? SampleType::uint8 : SampleType::uint16, 1};
  return {SampleType::uint32, bytes / 4};
}

namespace formats {
inline constexpr PixelFormat r8{SampleType::unorm8, 1}, rgba8{SampleType::unorm8, 4};
inline constexpr PixelFormat r16{SampleType::unorm16, 1}, rgba16{SampleType::unorm16, 4};
inline constexpr PixelFormat r16f{SampleType::float16, 1}, rgba16f{SampleType::float16, 4};
inline constexpr PixelFormat r32f{SampleType::float32, 1}, rg32f{SampleType::float32, 2};
inline constexpr PixelFormat rgba32f{SampleType::float32, 4};
inline constexpr PixelFormat r32ui{SampleType::uint32, 1}, rg32ui{SampleType::uint32, 2};

/// The formats that every built-in workload takes.
inline constexpr PixelFormat inputs[] = {r8, rgba8, r16, rgba16, r16f, rgba16f, r32f, rg32f, rgba32f};
}  // namespace formats

/// An image without its pixels.
struct Shape {
  Size size;
  PixelFormat format;

  [[nodiscard]] constexpr std::size_t row_bytes() const {
    return static_cast<std::size_t>(size.width) * format.pixel_bytes();
  }
  [[nodiscard]] constexpr std::size_t bytes() const { return row_bytes() * size.height; }
  auto operator<=>(const Shape&) const = default;
};

/// Pixels in host memory that someone else owns. Row 0 comes first.
template <class Byte>
struct BasicImageView {
  Byte* data = nullptr;
  Shape shape;
  std::size_t stride = shape.row_bytes();  ///< Bytes from one row to the next.

  [[nodiscard]] Byte* row(int y) const { return data + stride * y; }
  // A template, or nvcc warns that a const view converts to itself.
  template <std::same_as<const std::byte> ConstByte>
  operator BasicImageView<ConstByte>() const {
    return {data, shape, stride};
  }
};
using ImageView = BasicImageView<std::byte>;
using ConstImageView = BasicImageView<const std::byte>;

/// Owns tightly packed pixels in host memory, which start out undefined.
class Image {
 public:
  Image() = default;
  explicit Image(Shape shape);
  explicit Image(ConstImageView pixels);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] ImageView view() { return {data_.get(), shape_}; }
  [[nodiscard]] ConstImageView view() const { return {data_.get(), shape_}; }

  template <class T>
  [[nodiscard]] std::span<T> as() {
    return {reinterpret_cast<T*>(data_.get()), shape_.bytes() / sizeof(T)};
  }
  template <class T>
  [[nodiscard]] std::span<const T> as() const {
    return {reinterpret_cast<const T*>(data_.get()), shape_.bytes() / sizeof(T)};
  }

 private:
  struct Release {
    void operator()(std::byte* data) const;
  };

  Shape shape_;
  std::unique_ptr<std::byte, Release> data_;
};

/// Copies between views of one shape.
void copy_pixels(ConstImageView from, ImageView to);

/// Sample `index` (x * channels + channel) of row `y`. Integers are not normalized.
double sample_at(ConstImageView image, int index, int y);
void set_sample(ImageView image, int index, int y, double value);

/// Throws `bad_input` unless the size is at least 1x1 and within the limits above.
void check_image_size(Size size);

std::vector<PixelFormat> all_pixel_formats();

std::string to_string(Size size);           ///< "1920x1080"
std::string to_string(PixelFormat format);  ///< "rgba8", "r16f", "rg32ui"
Size parse_size(std::string_view text);
PixelFormat parse_pixel_format(std::string_view text);

}  // namespace crosspass
