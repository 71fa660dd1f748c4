#pragma once

#include <cstddef>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Reading what people type, and writing what they read.
namespace crosspass {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
/// The pieces are trimmed; empty ones are kept.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);
/// A line of C or GLSL without its comments. `in_comment` says whether a block comment is open, before and
/// after.
std::string code_in(std::string_view line, bool& in_comment);
std::string hexadecimal(std::span<const unsigned char> bytes);

/// These throw `bad_input`, which calls the value `what`. A number must be finite.
int parse_integer(std::string_view text, std::string_view what, int least, int most);
double parse_number(std::string_view text, std::string_view what);

/// The index of `text` among `names`, ignoring case. Throws `bad_input` with the nearest name.
std::size_t choose_name(std::string_view text, std::span<const std::string> names, std::string_view what);

/// The `name` of each item.
template <std::ranges::range Range>
std::vector<std::string> names_of(const Range& items) {
  return {std::from_range, items | std::views::transform(&std::ranges::range_value_t<Range>::name)};
}

/// The `to_string` of each item.
std::vector<std::string> strings_of(const std::ranges::range auto& items) {
  return {std::from_range, items | std::views::transform([](const auto& item) { return to_string(item); })};
}

std::string format_bytes(std::size_t bytes);  ///< "48 KiB", "1.5 GiB"

}  // namespace crosspass
