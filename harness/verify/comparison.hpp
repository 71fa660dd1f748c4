#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "crosspass/workload.hpp"

namespace crosspass {

struct Comparison {
  std::int64_t samples = 0;
  std::int64_t differing = 0;
  std::int64_t unwritten = 0;  ///< Those of the differing that still hold the poison.
  double max_error = 0;        ///< Over all samples, right or wrong.

  // The first that differs.
  int index = 0;
  int y = 0;
  double expected = 0;
  double actual = 0;

  [[nodiscard]] bool matches() const { return differing == 0; }
};

/// A NaN matches only a NaN, and an infinity only itself.
Comparison compare(ConstImageView actual, ConstImageView expected, Tolerance tolerance,
                   std::byte poison_value);

/// How many samples consist of the poison alone.
std::int64_t count_poisoned(ConstImageView image, std::byte poison_value);

/// One line, with the first position, both values there, and how many differ.
std::string describe(const Comparison& comparison, const std::string& position);

}  // namespace crosspass
