#include "library/json_file.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

constexpr int max_depth = 32;
constexpr std::size_t max_keys = 1000;

std::string compact(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Nested values are copied recursively, and keys are searched one by one.
void check_structure(std::string_view text) {
  std::vector<std::size_t> keys;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (quoted) {
      if (letter == '\\') ++i;
      quoted = letter != '"';
      continue;
    }
    quoted = letter == '"';
    if (letter == '{' || letter == '[') keys.push_back(0);
    if ((letter == '}' || letter == ']') && !keys.empty()) keys.pop_back();
    if (keys.size() > max_depth) bad_input("it is nested past the limit of {} levels", max_depth);
    if (letter == ':' && !keys.empty() && ++keys.back() > max_keys)
      bad_input("an object is past the limit of {} keys", max_keys);
  }
}

template <class Enum>
Enum read_name(const Json& value, std::initializer_list<Enum> all, std::string_view what) {
  return std::data(all)[choose_name(value.get<std::string>(), strings_of(all), what)];
}

void append_json(std::string& text, const Json& value, int depth, const std::string& indent) {
  if (depth == 0 || !value.is_structured() || value.empty()) {
    text += compact(value);
    return;
  }
  const std::string inner = indent + "  ";
  std::string_view separator = value.is_object() ? "{\n" : "[\n";
  for (const auto& [key, member] : value.items()) {
    text.append(std::exchange(separator, ",\n")).append(inner);
    if (value.is_object()) text += compact(key) + ": ";
    append_json(text, member, depth - 1, inner);
  }
  text += "\n" + indent + (value.is_object() ? "}" : "]");
}

}  // namespace

void read_json(std::string_view text, const std::string& file, std::string_view kind,
               const std::function<void(const Json&)>& read) {
  constexpr std::size_t longest_message = 200;
  try {
    check_structure(text);
    read(Json::parse(text));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    bad_input("cannot read {} as {}: {}", file, kind,
              message.substr(message.find("] ") + 2, longest_message));
  } catch (const Error& error) {
    bad_input("cannot read {} as {}: {}", file, kind,
              std::string_view(error.what()).substr(0, longest_message));
  }
}

void check_schema_version(const Json& version, int current) {
  if (whole_number(version, 1, INT32_MAX) > current) {
    bad_input("its schema_version is {}, and this crosspass reads up to {}; use a newer one",
              compact(version), current);
  }
}

std::string write_json(const Json& value, int depth) {
  std::string text;
  append_json(text, value, depth, "");
  return text + "\n";
}

Json to_json(const Settings& settings) {
  Json object = Json::object();
  for (const auto& [name, value] : settings.values()) object[name] = value;
  return object;
}

Settings settings_from(const Json& object) {
  if (!object.is_object()) bad_input("expected an object, not {}", object.type_name());
  Settings settings;
  for (const auto& [name, value] : object.items())
    settings.set(name, value.is_number() ? compact(value) : value.get<std::string>());
  return settings;
}

Json identity_to_json(const DeviceInfo& device) {
  return {{"api", to_string(device.api)},   {"name", device.name},
          {"vendor", device.vendor},        {"driver", device.driver},
          {"kind", to_string(device.kind)}, {"compute_units", device.limits.compute_units}};
}

DeviceInfo identity_from_json(const Json& object) {
  return {
      .api = read_name(object.at("api"), {Api::opencl, Api::opengl}, "API"),
      .name = object.at("name"),
      .vendor = object.at("vendor"),
      .driver = object.at("driver"),
      .kind = read_name(object.at("kind"),
                        {DeviceKind::software, DeviceKind::integrated, DeviceKind::discrete}, "kind"),
      .limits = {.compute_units = static_cast<int>(whole_number(object.at("compute_units"), 1, 1 << 20))},
  };
}

const Json& array_at(const Json& object, const char* key) {
  const Json& value = object.at(key);
  if (!value.is_array()) bad_input("'{}' must be an array, not {}", key, value.type_name());
  return value;
}

double positive_number(const Json& value) {
  const auto number = value.get<double>();
  if (number <= 0 || number >= 1e30) bad_input("expected a number above 0, not {}", compact(value));
  return number;
}

std::int64_t whole_number(const Json& value, std::int64_t least, std::int64_t most) {
  const auto number = value.get<double>();
  if (number != std::floor(number) || number < static_cast<double>(least) ||
      number > static_cast<double>(most)) {
    bad_input("expected a whole number from {} to {}, not {}", least, most, compact(value));
  }
  return static_cast<std::int64_t>(number);
}

double rounded(double value) {
  if (value == 0 || !std::isfinite(value)) return value;
  const double scale = std::pow(10, std::clamp(4 - std::floor(std::log10(std::abs(value))), 0.0, 22.0));
  return std::round(value * scale) / scale;
}

}  // namespace crosspass
