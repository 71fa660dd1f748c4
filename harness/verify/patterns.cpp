#include "harness/verify/patterns.hpp"

#include <algorithm>
#include <vector>

#include "core/parallel.hpp"
#include "core/samples.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

const std::string pattern_names[] = {"natural", "noise", "flat", "ramp", "impulse"};

/// Patterns are made as 16-bit levels.
constexpr int white = 65535;

constexpr std::uint32_t scramble(std::uint32_t value) {
  value = (value ^ value >> 16) * 0x45d9f3b;
  value = (value ^ value >> 16) * 0x45d9f3b;
  return value ^ value >> 16;
}

/// A line through a scene: slopes at several scales, with now and then an edge. Its channels move together.
std::vector<int> scene_profile(int length, int channels, std::uint32_t seed) {
  std::vector<int> profile(static_cast<std::size_t>(length) * channels);
  for (int i = 0; i < length * channels; ++i) {
    const int x = i / channels;
    const auto at = [&](int knot, int salt) {
      return static_cast<int>(scramble(seed + knot * 64 + salt) % 2001) - 1000;
    };
    const auto slope = [&](int span, int salt) {
      return (at(x / span, salt) * (span - x % span) + at(x / span + 1, salt) * (x % span)) / span;
    };
    profile[i] = 6 * slope(389, 0) + 2 * slope(47, 1) + slope(7, 2) + 3 * at(x / 173, 3) +
                 4 * slope(251, 4 + i % channels);
  }
  return profile;
}

class Levels {
 public:
  Levels(Pattern pattern, const Shape& shape, std::uint32_t seed)
      : pattern_(pattern), shape_(shape), seed_(scramble(seed + 1)) {
    const auto [width, height] = shape.size;
    if (pattern != Pattern::natural) return;
    across_ = scene_profile(width, shape.format.channels, seed_);
    down_ = scene_profile(height, shape.format.channels, scramble(seed_));
    diagonal_ = scene_profile(width + height, shape.format.channels, scramble(seed_ + 1));
  }

  void fill_row(int y, std::span<int> row) const {
    const int channels = shape_.format.channels;
    const int width = shape_.size.width;
    const std::uint32_t start = seed_ + static_cast<std::uint32_t>(y) * row.size();
    const auto fill = [&](const auto& level) {
      for (int i = 0; i < std::ssize(row); ++i) row[i] = level(i, i & (channels - 1));
    };
    if (pattern_ == Pattern::natural) {
      fill([&](int i, int channel) {
        const int grain = static_cast<int>(scramble(start + i) & 1023);
        return std::clamp(
            28000 + across_[i] + down_[y * channels + channel] + diagonal_[y * channels + i] + grain, 0,
            white);
      });
    } else if (pattern_ == Pattern::noise) {
      fill([&](int i, int) { return static_cast<int>(scramble(start + i) >> 16); });
    } else if (pattern_ == Pattern::flat) {
      fill([](int, int channel) { return (128 + 32 * channel) * 257; });
    } else if (pattern_ == Pattern::ramp) {
      fill([&](int i, int) {
        return static_cast<int>(std::int64_t{i / channels} * white / std::max(width - 1, 1));
      });
    } else {
      fill([&](int i, int) { return y == shape_.size.height / 2 && i / channels == width / 2 ? white : 0; });
    }
  }

 private:
  Pattern pattern_;
  Shape shape_;
  std::uint32_t seed_;
  std::vector<int> across_, down_, diagonal_;
};

}  // namespace

std::string to_string(Pattern pattern) { return pattern_names[static_cast<std::size_t>(pattern)]; }

Pattern parse_pattern(std::string_view text) {
  return static_cast<Pattern>(choose_name(text, pattern_names, "pattern"));
}

Image make_pattern(Pattern pattern, const Shape& shape, std::uint32_t seed) {
  Image image(shape);
  const Levels levels(pattern, shape, seed);
  with_sample_type(shape.format, [&]<class Sample>(Sample) {
    for_row_bands(shape.size.height, shape.bytes(), [&](int first, int last) {
      std::vector<int> row(samples_per_row(shape));
      for (int y = first; y < last; ++y) {
        levels.fill_row(y, row);
        std::ranges::transform(row, samples_in_row<Sample>(image.view(), y), [](int level) {
          if constexpr (is_float_sample<Sample>)
            return static_cast<Sample>(static_cast<float>(level) / white);
          return static_cast<Sample>(sizeof(Sample) == 1 ? level >> 8 : level);
        });
      }
    });
  });
  return image;
}

}  // namespace crosspass
