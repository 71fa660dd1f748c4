#include "workloads/user/scope.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "workloads/user/expression.hpp"

namespace crosspass {

std::vector<double> numbers_in(const std::string& value) {
  std::string text = lower_case(value);
  std::ranges::replace_if(text, [](char letter) { return letter == 'x' || letter == ' '; }, ':');
  std::vector<double> numbers;
  try {
    for (const std::string& piece : split(text, ':'))
      numbers.push_back(piece == "true" ? 1 : piece == "false" ? 0 : parse_number(piece, "it"));
  } catch (const Error&) {
    numbers.clear();
  }
  return numbers;
}

Scope::Scope(const Problem& problem, const Settings& config) {
  const auto [size, format] = problem.shape;
  scalars_ = {{"width", size.width}, {"height", size.height}, {"channels", format.channels}};
  for (const Settings* settings : {&problem.parameters, &config}) {
    for (const auto& [name, value] : settings->values()) {
      const std::vector<double> numbers = numbers_in(value);
      if (numbers.empty()) continue;
      settings_[name] = numbers;
      if (numbers.size() == 1) scalars_[name] = numbers[0];
      if (numbers.size() > 1 || name == "group") {
        scalars_[name + "_x"] = numbers[0];
        scalars_[name + "_y"] = numbers.size() > 1 ? numbers[1] : 1;
      }
    }
  }
}

double Scope::number(const Formula& formula) const {
  try {
    return evaluate(formula.text, [&](std::string_view name) {
      const auto names = std::views::keys(scalars_) | std::ranges::to<std::vector>();
      return scalars_.at(names[choose_name(name, names, "name")]);
    });
  } catch (const Error& error) {
    bad_input("{}: {}", formula.where, error.what());
  }
}

Size Scope::size(const Formulas& pair) const {
  const auto side = [&](const Formula& formula) {
    const double value = std::ceil(number(formula));
    if (value < 1 || value > static_cast<double>(max_image_pixels))
      bad_input("{}: '{}' is {}, which is not a size", formula.where, formula.text, value);
    return static_cast<int>(value);
  };
  return {side(pair.at(0)), side(pair.at(1))};
}

std::vector<double> Scope::numbers(const Formulas& formulas) const {
  std::vector<double> all;
  for (const Formula& formula : formulas) {
    const std::vector<double>* whole = setting(formula.text);
    whole != nullptr ? all.append_range(*whole) : all.push_back(number(formula));
  }
  return all;
}

const std::vector<double>* Scope::setting(const std::string& name) const {
  const auto found = settings_.find(name);
  return found != settings_.end() ? &found->second : nullptr;
}

}  // namespace crosspass
