#include "crosspass/settings.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {

const std::string& Settings::text(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) bad_input("'{}' is not set", name);
  return found->second;
}

int Settings::integer(std::string_view name, int least, int most) const {
  return parse_integer(text(name), name, least, most);
}

double Settings::number(std::string_view name) const { return parse_number(text(name), name); }

Size Settings::size(std::string_view name) const {
  const std::string& value = text(name);
  const bool one_number = value.find_first_not_of("0123456789") == std::string::npos;
  return one_number ? Size{integer(name, 1, max_image_side), 1} : parse_size(value);
}

std::string to_string(const Settings& settings) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : settings.values()) pairs.push_back(fmt::format("{}={}", name, value));
  return join(pairs, ",");
}

}  // namespace crosspass
