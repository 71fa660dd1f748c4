#pragma once

#include <vector>

#include "crosspass/workload.hpp"

namespace crosspass {

inline constexpr int max_blur_taps = 1023;

enum class Border { reflect101, replicate };

/// A blur's parameters, worked out.
struct Gaussian {
  /// By distance from the centre, without the outer ones that are zero. For 8 and 16 bits they are whole
  /// numbers that add up to 2^bits over both sides, and for floats they add up to 1.
  std::vector<double> weights;
  Border border = Border::reflect101;

  [[nodiscard]] int radius() const { return static_cast<int>(weights.size()) - 1; }
};

/// Fills in "taps", "sigma" and "border". A sigma of 0 stands for the one that the taps imply.
Settings complete_blur_parameters(PixelFormat format, const Settings& given);

Gaussian gaussian_for(const Problem& problem);

/// Where position `i` of a row or column of `length` takes its value from.
int border_position(int i, int length, Border border);

Expected blur_reference(const Problem& problem, ConstImageView input);

}  // namespace crosspass
