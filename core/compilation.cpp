#include "core/compilation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "core/text.hpp"

namespace crosspass {
namespace {

/// How many lines, and how many bytes, must stay ahead of any define.
std::pair<std::size_t, std::size_t> version_prefix(std::string_view text) {
  for (std::size_t start = 0, lines = 1; start < text.size(); ++lines) {
    const std::size_t end = std::min(text.find('\n', start), text.size() - 1) + 1;
    const std::string_view line = trim(text.substr(start, end - start));
    if (line.starts_with('#') && trim(line.substr(1)).starts_with("version")) return {lines, end};
    start = end;
  }
  return {0, 0};
}

/// Compilers blame such a character on anything but itself. It comes with code that was copied from a web
/// page.
std::string foreign_character_hint(const Source& source) {
  const std::vector<std::string> lines = split(source.text, '\n');
  bool in_comment = false;
  for (std::size_t i = 0; i < std::min(lines.size(), source.origins.size()); ++i) {
    if (std::ranges::any_of(code_in(lines[i], in_comment),
                            [](unsigned char letter) { return letter > 127; })) {
      return fmt::format("; {}:{} has a character that is not ASCII, such as a no-break space",
                         source.files[source.origins[i].file], source.origins[i].line);
    }
  }
  return {};
}

}  // namespace

Source with_defines(const Source& source, const Defines& defines) {
  std::string block;
  for (const auto& [name, value] : defines) block += fmt::format("#define {} {}\n", name, value);

  const auto [lines, bytes] = version_prefix(source.text);
  Source result = source;
  result.text.insert(bytes, block);
  const auto at = static_cast<std::ptrdiff_t>(std::min(lines, result.origins.size()));
  result.origins.insert(result.origins.begin() + at, defines.size(),
                        {static_cast<int>(result.files.size()), 1});
  result.files.emplace_back("(defines)");
  return result;
}

std::string locate_messages(std::string_view log, const Source& source) {
  // "0(12)" from NVIDIA's GLSL compiler, "0:12" from other GLSL compilers, "name:12" from Clang.
  static const std::regex position(R"(\b0\((\d{1,9})\)|(?:\b0|<\w+>|[^\s:]+\.cl):(\d{1,9}))");
  constexpr std::size_t searched = 300;

  std::vector<std::string> lines = split(trim(log), '\n');
  for (std::string& line : lines) {
    const std::string start = line.substr(0, searched);
    std::smatch match;
    if (!std::regex_search(start, match, position)) continue;
    const std::size_t number = std::stoul(match[match[1].matched ? 1 : 2]);
    if (number < 1 || number > source.origins.size()) continue;
    const Source::Origin origin = source.origins[number - 1];
    line.replace(match.position(), match.length(),
                 fmt::format("{}:{}", source.files[origin.file], origin.line));
  }
  return join(lines, "\n");
}

Error compile_error(std::string_view log, const Source& source) {
  const std::string located = locate_messages(log, source);
  const std::vector<std::string> lines = split(located, '\n');
  const auto complaint =
      std::ranges::find_if(lines, [](const std::string& line) { return lower_case(line).contains("error"); });
  const std::string name = source.files.empty() ? "a kernel" : source.files[0];
  return {source.is_built_in ? ErrorCode::driver : ErrorCode::compile,
          fmt::format("{} does not compile: {}{}", name, complaint != lines.end() ? *complaint : lines[0],
                      foreign_character_hint(source)),
          located};
}

}  // namespace crosspass
