#pragma once

#include "workloads/user/manifest.hpp"

namespace crosspass {

/// The names that a manifest's formulas may use: width, height, channels, and the settings. A setting such
/// as "8x4" or "1:0" also gives NAME_x and NAME_y.
class Scope {
 public:
  Scope(const Problem& problem, const Settings& config);

  /// These throw `bad_input` that starts with the formula's place.
  [[nodiscard]] double number(const Formula& formula) const;
  /// Rounded up.
  [[nodiscard]] Size size(const Formulas& pair) const;
  /// A formula that is just the name of a vector gives all of its numbers.
  [[nodiscard]] std::vector<double> numbers(const Formulas& formulas) const;

  /// Null unless it is a setting that consists of numbers.
  [[nodiscard]] const std::vector<double>* setting(const std::string& name) const;

 private:
  std::map<std::string, std::vector<double>> settings_;
  std::map<std::string, double> scalars_;
};

/// "1:0", "1 0" or "8x4" as numbers; none if it is something else.
std::vector<double> numbers_in(const std::string& value);

}  // namespace crosspass
