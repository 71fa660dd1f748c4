#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>

#include "crosspass/backend.hpp"
#include "crosspass/settings.hpp"

// What tuning files and results have in common.
namespace crosspass {

using Json = nlohmann::ordered_json;

inline constexpr std::size_t max_json_bytes = std::size_t{32} << 20;

/// Parses `text` and calls `read`. Any fault in either becomes `bad_input` that names the file and `kind`.
void read_json(std::string_view text, const std::string& file, std::string_view kind,
               const std::function<void(const Json&)>& read);

/// Refuses a version that a later crosspass wrote.
void check_schema_version(const Json& version, int current);

/// Indents down to `depth`, and writes what lies deeper on one line, so that a row is a line.
std::string write_json(const Json& value, int depth);

Json to_json(const Settings& settings);
Settings settings_from(const Json& object);

/// What tells one device and driver from another.
Json identity_to_json(const DeviceInfo& device);
DeviceInfo identity_from_json(const Json& object);

/// These throw unless the value is an array; a positive, finite number; a whole number in range.
const Json& array_at(const Json& object, const char* key);
double positive_number(const Json& value);
std::int64_t whole_number(const Json& value, std::int64_t least, std::int64_t most);

/// Keeps five digits, which is more than any measurement has.
double rounded(double value);

}  // namespace crosspass
