#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/fail.hpp"

namespace crosspass {
namespace {

template <class Number>
std::optional<Number> read_whole(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.emplace_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string code_in(std::string_view line, bool& in_comment) {
  std::string code;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view pair = line.substr(at, 2);
    if (!in_comment && pair == "//") break;
    if (pair == (in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      ++at;
    } else if (!in_comment) {
      code += line[at];
    }
  }
  return code;
}

std::string hexadecimal(std::span<const unsigned char> bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

int parse_integer(std::string_view text, std::string_view what, int least, int most) {
  const auto value = read_whole<int>(text);
  if (!value || *value < least || *value > most) {
    bad_input("{} must be a whole number from {} to {}, not '{}'", what, least, most, text);
  }
  return *value;
}

double parse_number(std::string_view text, std::string_view what) {
  const auto value = read_whole<double>(text);
  if (!value || !std::isfinite(*value)) bad_input("{} must be a finite number, not '{}'", what, text);
  return *value;
}

std::size_t choose_name(std::string_view text, std::span<const std::string> names, std::string_view what) {
  if (const auto exact = std::ranges::find(names, text); exact != names.end()) return exact - names.begin();
  if (names.empty()) bad_input("unknown {} '{}'; there are none", what, text);

  const std::string wanted = lower_case(trim(text));
  const auto distance = [&](const std::string& name) { return edit_distance(wanted, lower_case(name)); };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (distance(*nearest) == 0) return nearest - names.begin();
  if (distance(*nearest) <= std::max<std::size_t>(2, nearest->size() / 3)) {
    bad_input("unknown {} '{}'; did you mean '{}'?", what, text, *nearest);
  }
  bad_input("unknown {} '{}'; choose from {}", what, text, join(names, ", "));
}

std::string format_bytes(std::size_t bytes) {
  constexpr std::string_view units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= 1024 && unit + 1 < std::size(units); ++unit) value /= 1024;
  return fmt::format("{:.4g} {}", value, units[unit]);
}

}  // namespace crosspass
