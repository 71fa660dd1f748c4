#pragma once

#include <cstdint>
#include <type_traits>

#include "crosspass/image.hpp"

namespace crosspass {

using Half = _Float16;

template <class Sample>
inline constexpr bool is_float_sample = std::is_same_v<Sample, Half> || std::is_same_v<Sample, float>;

/// Calls `visit` with a zero of the C++ type that holds the format's samples.
template <class Visit>
decltype(auto) with_sample_type(PixelFormat format, Visit&& visit) {
  if (format.type == SampleType::float16) return visit(Half{});
  if (format.type == SampleType::float32) return visit(float{});
  if (format.sample_bytes() == 1) return visit(std::uint8_t{});
  if (format.sample_bytes() == 2) return visit(std::uint16_t{});
  if (format.type == SampleType::int32) return visit(std::int32_t{});
  return visit(std::uint32_t{});
}

template <class Sample>
const Sample* samples_in_row(ConstImageView image, int y) {
  return reinterpret_cast<const Sample*>(image.row(y));
}

template <class Sample>
Sample* samples_in_row(ImageView image, int y) {
  return reinterpret_cast<Sample*>(image.row(y));
}

constexpr int samples_per_row(const Shape& shape) { return shape.size.width * shape.format.channels; }

/// What full white is: 255, 65535, or 1 for floats.
constexpr double full_scale(PixelFormat format) {
  return format.is_float() ? 1.0 : static_cast<double>((std::uint64_t{1} << 8 * format.sample_bytes()) - 1);
}

}  // namespace crosspass
