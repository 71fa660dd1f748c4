#pragma once

#include <concepts>

#include "crosspass/image.hpp"

namespace crosspass {

template <std::integral T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

template <std::integral T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return divide_up(value, multiple) * multiple;
}

constexpr Size divide_up(Size size, Size tile) {
  return {divide_up(size.width, tile.width), divide_up(size.height, tile.height)};
}

}  // namespace crosspass
