#pragma once

#include <cstdint>
#include <string>

#include "crosspass/image.hpp"

namespace crosspass {

enum class Pattern { natural, noise, flat, ramp, impulse };

std::string to_string(Pattern pattern);
Pattern parse_pattern(std::string_view text);

/// The same pixels on every machine. Floats lie from 0 to 1.
Image make_pattern(Pattern pattern, const Shape& shape, std::uint32_t seed = 0);

}  // namespace crosspass
