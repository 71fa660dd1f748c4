#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "crosspass/image.hpp"

namespace crosspass {

/// Named values, held as a user would type them: a problem's parameters, or a variant's config.
/// The typed readers throw `bad_input`, naming the setting, if it is absent or malformed.
class Settings {
 public:
  using Map = std::map<std::string, std::string, std::less<>>;

  Settings() = default;
  Settings(std::initializer_list<Map::value_type> values) : values_(values) {}
  explicit Settings(Map values) : values_(std::move(values)) {}

  void set(const std::string& name, std::string value) { values_[name] = std::move(value); }
  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] const Map& values() const { return values_; }

  [[nodiscard]] const std::string& text(std::string_view name) const;
  [[nodiscard]] int integer(std::string_view name, int least, int most) const;
  [[nodiscard]] double number(std::string_view name) const;
  /// Reads "16x4", and "64" as 64x1.
  [[nodiscard]] Size size(std::string_view name) const;

  bool operator==(const Settings&) const = default;

 private:
  Map values_;
};

std::string to_string(const Settings& settings);  ///< "group=16x4,rows=8"

}  // namespace crosspass
