#pragma once

#include "crosspass/workload.hpp"

namespace crosspass {

inline constexpr int max_histogram_bins = 65536;

/// A histogram's parameters, worked out. The result is `(bins + 1) * channels` 32-bit counts, in rows of at
/// most 4096: count `bin * channels + channel`, where bin `bins` holds NaNs and samples outside the range.
struct Binning {
  PixelFormat format;
  int bins = 0;
  double low = 0;
  double high = 0;

  [[nodiscard]] int counts() const { return (bins + 1) * format.channels; }
  [[nodiscard]] Shape result_shape() const;
  /// Whether no sample can fall outside.
  [[nodiscard]] bool covers_whole_range() const;
  /// For floats: bins per unit, as every backend has it.
  [[nodiscard]] float scale() const;
};

Settings complete_histogram_parameters(PixelFormat format, const Settings& given);
Binning binning_for(const Problem& problem);

Expected histogram_reference(const Problem& problem, ConstImageView input);

}  // namespace crosspass
