#include "workloads/user/adaptation.hpp"

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "workloads/user/tokens.hpp"

namespace crosspass {
namespace {

void replace_keeping_lines(std::string& text, std::size_t offset, std::size_t length,
                           const std::string& replacement) {
  text.replace(
      offset, length,
      replacement +
          std::string(std::ranges::count(std::string_view(text).substr(offset, length), '\n'), '\n'));
}

}  // namespace

Source without_defines(Source source, const Defines& defines) {
  const std::string original = source.text;
  const std::vector<Token> tokens = tokenize(original);
  for (std::size_t i = tokens.size(); i-- > 2;) {
    if (tokens[i - 2] != "#" || tokens[i - 1] != "define" || !defines.contains(std::string(tokens[i].text)))
      continue;
    const auto end = std::find(tokens.begin() + static_cast<std::ptrdiff_t>(i), tokens.end(), "\n");
    replace_keeping_lines(source.text, tokens[i - 2].offset,
                          (end != tokens.end() ? end->offset : original.size()) - tokens[i - 2].offset, "");
  }
  return source;
}

Source with_version(Source source, const KernelInterface& interface, Backend backend) {
  if (backend == Backend::opencl || !interface.version.empty()) return source;
  source.text.insert(0, backend == Backend::gl_compute ? "#version 430\n"
                        : interface.is_legacy          ? "#version 120\n"
                                                       : "#version 430 compatibility\n");
  source.origins.insert(source.origins.begin(), {0, 1});
  return source;
}

Source with_group(Source source, const KernelInterface& interface, Backend backend, Size group) {
  if (!interface.group || *interface.group == group) return source;
  if (interface.group_length == 0) unsupported("a macro declares its group, so crosspass cannot try another");
  replace_keeping_lines(source.text, interface.group_offset, interface.group_length,
                        backend == Backend::opencl
                            ? fmt::format("{}, {}, 1", group.width, group.height)
                            : fmt::format("local_size_x = {}, local_size_y = {}", group.width, group.height));
  return source;
}

Source vertex_source_for(const KernelInterface& fragment) {
  // Desktop versions may be mixed in one program, and ES ones may not.
  const bool is_es = fragment.version.contains(" es");
  std::string text = (is_es                              ? fragment.version
                      : fragment.uses_texture_coordinate ? "#version 430 compatibility"
                                                         : "#version 430") +
                     "\n";
  std::string body = fragment.uses_texture_coordinate ? "  gl_TexCoord[0] = crosspass_uv;\n" : "";
  for (const Varying& varying : fragment.varyings) {
    text += varying.declaration + ";\n";
    for (const Declaration& target : varying.targets) {
      if (!target.type.starts_with("vec") || target.count != 0) {
        bad_input(
            "{}: crosspass gives a fragment shader only its coordinates; for '{}', name your own 'vertex' "
            "shader in a manifest",
            target.where, target.name);
      }
      body += fmt::format("  {} = {}(crosspass_uv);\n", target.name, target.type);
    }
  }
  text +=
      "void main() {\n  vec4 crosspass_uv = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0, 0.0, "
      "1.0);\n" +
      body + "  gl_Position = vec4(crosspass_uv.xy * 2.0 - 1.0, 0.0, 1.0);\n}\n";
  return load_source("(the vertex shader)", [&](const std::string&) { return text; });
}

std::uint32_t encode_word(std::string_view type, double number) {
  const bool is_float = type.starts_with("float") || type.starts_with("vec") || type.starts_with("mat");
  if (is_float) return std::bit_cast<std::uint32_t>(static_cast<float>(number));
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(std::clamp(number, -0x1p31, 0x1p32 - 1)));
}

std::vector<std::uint32_t> std140_words(
    const KernelPort& block, const std::function<std::vector<double>(const Declaration&)>& value_of) {
  constexpr std::size_t most_words = 16384 / 4;
  std::vector<std::uint32_t> words;
  for (const Declaration& member : block.members) {
    const std::vector<double> numbers = value_of(member);
    // A matrix lies as an array of its columns.
    const bool is_matrix = member.type.starts_with("mat");
    const std::size_t length = std::min(components_of(member.type.substr(is_matrix ? 1 : 0)), 4);
    const std::size_t elements = std::max(member.count, 1) * (is_matrix ? length : 1);
    if (numbers.size() > length * elements || (member.count == 0 && numbers.size() != length * elements) ||
        words.size() + 4 * elements > most_words) {
      bad_input("{}: '{}' is a {}, so it cannot take {} numbers, or its block is past 16 KiB", member.where,
                member.name, member.type, numbers.size());
    }
    const bool padded = is_matrix || member.count != 0;
    const std::size_t start = round_up(words.size(), padded ? 4 : std::bit_ceil(length));
    words.resize(start + std::max(length, padded ? 4 * elements : 0));
    for (std::size_t i = 0; i < numbers.size(); ++i)
      words[start + i / length * 4 + i % length] = encode_word(member.type, numbers[i]);
  }
  words.resize(std::max<std::size_t>(round_up(words.size(), 4), 4));
  return words;
}

}  // namespace crosspass
