#include "workloads/user/kernel_interface.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "workloads/user/expression.hpp"

namespace crosspass {
namespace {

bool has(Tokens tokens, std::string_view word) { return std::ranges::contains(tokens, word, &Token::text); }

/// OpenCL's qualifiers have a second spelling.
bool has_qualifier(Tokens tokens, const std::string& word) {
  return has(tokens, word) || has(tokens, "__" + word);
}

std::size_t position_of(Tokens tokens, std::string_view word) {
  return std::ranges::find(tokens, word, &Token::text) - tokens.begin();
}

Tokens inside(Tokens tokens, std::size_t open) {
  return open < tokens.size()
             ? tokens.subspan(open + 1, std::max(closing_bracket(tokens, open), open + 1) - open - 1)
             : Tokens();
}

Tokens after_bracket(Tokens tokens, std::size_t open) {
  return tokens.subspan(std::min(closing_bracket(tokens, open) + 1, tokens.size()));
}

std::optional<PixelFormat> format_named(std::string_view name) {
  for (const PixelFormat format : all_pixel_formats()) {
    if (to_string(format) == name) return format;
  }
  return std::nullopt;
}

std::optional<PixelFormat> format_of_pointer(std::string_view type) {
  const std::pair<std::string_view, SampleType> scalars[] = {{"uchar", SampleType::unorm8},
                                                             {"ushort", SampleType::unorm16},
                                                             {"half", SampleType::float16},
                                                             {"float", SampleType::float32}};
  for (const auto& [scalar, sample] : scalars) {
    if (type.starts_with(scalar) && components_of(type) != 3 && components_of(type) <= 4)
      return PixelFormat{sample, components_of(type)};
  }
  return std::nullopt;
}

std::size_t bytes_of(std::string_view type) {
  const std::size_t scalar = type.contains("char")                              ? 1
                             : type.contains("short") || type.contains("half")  ? 2
                             : type.contains("long") || type.contains("double") ? 8
                                                                                : 4;
  return scalar * (components_of(type) == 3 ? 4 : components_of(type));
}

class Reader {
 public:
  explicit Reader(const Source& source) : source_(source), tokens_(preprocess(source.text)) {
    for (std::size_t at = 0; at < source.text.size();
         at = std::min(source.text.find('\n', at), source.text.size()) + 1)
      line_starts_.push_back(at);
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const Token& token = tokens_[i];
      if (token.is_word()) uses_[std::string(token.text)].push_back(i);
      // const int NAME = ...;
      if (token == "=" && i >= 3 &&
          (tokens_[i - 3] == "const" || has_qualifier({&tokens_[i - 3], 1}, "constant"))) {
        const Tokens rest = Tokens(tokens_).subspan(i + 1);
        if (const auto value = integer(rest.first(position_of(rest, ";"))))
          constants_[tokens_[i - 1].text] = *value;
      }
    }
    for (const char* name : {"exp", "exp2", "native_exp"}) {
      if (uses_.contains(name)) interface_.exponential_at = where(tokens_[uses_[name][0]]);
    }
  }

  KernelInterface read_glsl(bool fragment) {
    const std::vector<Token> raw = tokenize(source_.text);
    if (raw.size() > 2 && raw[0] == "#" && raw[1] == "version") {
      interface_.version =
          source_.text.substr(raw[0].offset, source_.text.find('\n', raw[0].offset) - raw[0].offset);
    }
    for (const Tokens statement : statements()) read_glsl_statement(statement, fragment);
    interface_.uses_texture_coordinate = uses_.contains("gl_TexCoord");
    for (const char* name : {"gl_FragColor", "gl_FragData"}) {
      if (!uses_.contains(name)) continue;
      interface_.ports.push_back(
          {{"gl_FragColor", "vec4", where(tokens_[uses_[name][0]])}, Access::target, Use::write});
      interface_.is_legacy = !uses_.contains("texture") && !uses_.contains("texelFetch") &&
                             !uses_.contains("layout") && !modern_inputs_;
    }
    return std::move(interface_);
  }

  KernelInterface read_opencl(const std::string& entry) {
    std::map<std::string, Tokens> kernels;
    for (const Tokens statement : statements()) {
      if (!has_qualifier(statement.first(position_of(statement, "{")), "kernel") || statement.back() != "}")
        continue;
      if (const std::size_t open = parameters_of(statement); open > 0 && open < statement.size())
        kernels[std::string(statement[open - 1].text)] = statement;
    }
    const auto names = std::views::keys(kernels) | std::ranges::to<std::vector>();
    if (names.empty()) bad_input("{} has no kernel function", source_.files[0]);
    if (entry.empty() && names.size() > 1)
      bad_input("{} has several kernels ({}); name one with 'entry' in a manifest", source_.files[0],
                join(names, ", "));
    read_kernel(
        kernels[names[entry.empty() ? 0 : choose_name(entry, names, "kernel in " + source_.files[0])]]);
    return std::move(interface_);
  }

 private:
  [[nodiscard]] std::string where(const Token& token) const {
    const std::size_t line = std::ranges::upper_bound(line_starts_, token.offset) - line_starts_.begin() - 1;
    const Source::Origin origin = source_.origins.at(line);
    return fmt::format("{}:{}", source_.files[origin.file], origin.line);
  }

  [[nodiscard]] std::optional<int> integer(Tokens tokens) const {
    std::vector<Token> joined;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const bool is_side = tokens[i] == "gl_WorkGroupSize" && i + 2 < tokens.size();
      joined.push_back(is_side ? Token{tokens[i += 2] == "x" ? "gl_WorkGroupSize_x" : "gl_WorkGroupSize_y"}
                               : tokens[i]);
    }
    return try_evaluate_integer(joined, [&](std::string_view name) {
      if (!constants_.contains(name)) bad_input("unknown");
      return constants_.at(name);
    });
  }

  /// Declarations without their semicolons, and whole functions.
  [[nodiscard]] std::vector<Tokens> statements() const {
    const Tokens all = tokens_;
    std::vector<Tokens> found;
    for (std::size_t start = 0, i = 0; i < all.size(); ++i) {
      const bool is_function = all[i] == "{" && i > 0 && all[i - 1] == ")";
      if (all[i] == "{" || all[i] == "(") i = std::min(closing_bracket(all, i), all.size() - 1);
      if (!is_function && all[i] != ";") continue;
      if (i > start) found.push_back(all.subspan(start, i - start + (is_function ? 1 : 0)));
      start = i + 1;
    }
    return found;
  }

  /// "qualifiers type a[2], b = 1" gives a and b.
  [[nodiscard]] std::vector<std::pair<Declaration, bool>> declarators(Tokens declaration) const {
    std::vector<std::pair<Declaration, bool>> found;
    std::string type;
    for (const Tokens piece : split_tokens(declaration, ",")) {
      Declaration it;
      std::int64_t count = 1;
      std::size_t i = 0;
      for (; i < piece.size() && piece[i] != "="; ++i) {
        if (piece[i] == "[") {
          count = std::clamp<std::int64_t>(count * integer(inside(piece, i)).value_or(0), 0, 1 << 24);
          it.count = static_cast<int>(count);
        } else if (piece[i].is_word() && !piece[i].text.ends_with("restrict") && piece[i] != "const") {
          if (!it.name.empty())
            type = (it.name == "char" || it.name == "short" || it.name == "int") && type == "unsigned"
                       ? "u" + it.name
                       : it.name;
          it.name = piece[i].text;
          it.where = where(piece[i]);
        }
        if (piece[i] == "[" || piece[i] == "(") i = closing_bracket(piece, i);
      }
      it.type = type;
      if (!it.name.empty()) found.emplace_back(it, i < piece.size());
    }
    return found;
  }

  void read_glsl_statement(Tokens statement, bool fragment) {
    if (statement.back() == "}" &&
        statement[std::max<std::size_t>(position_of(statement, "{"), 1) - 1] == ")")
      return;
    const std::size_t layout_at = position_of(statement, "layout") + 1;
    const Tokens layout = inside(statement, layout_at);
    std::vector<Token> plain(statement.begin(), statement.end());
    if (!layout.empty())
      plain.erase(plain.begin() + layout_at - 1, plain.end() - after_bracket(statement, layout_at).size());
    const Tokens head = Tokens(plain).first(std::min(position_of(plain, "{"), position_of(plain, "=")));
    const bool is_block = head.size() < plain.size() && plain[head.size()] == "{";

    if (has(layout, "local_size_x") || has(layout, "local_size_y")) {
      read_local_size(statement, layout_at);
    } else if (fragment && (has(head, "in") || has(head, "varying")) && head.size() > 1) {
      modern_inputs_ |= has(head, "in");
      read_varying(statement, plain, is_block);
    } else if (is_block && (has(head, "uniform") || has(head, "buffer"))) {
      read_block(plain, head);
    } else if (!is_block) {
      for (const auto& [it, initialized] : declarators(plain)) {
        if (has(head, "shared")) add_shared(it);
        if (has(head, "uniform")) add_uniform(it, initialized, head, layout);
        if (fragment && has(head, "out"))
          interface_.ports.push_back(
              {it, Access::target, Use::write, {}, {}, it.type.starts_with('u') || it.type.starts_with('i')});
      }
    }
  }

  void read_local_size(Tokens statement, std::size_t open) {
    std::map<std::string_view, int> sides{{"local_size_x", 1}, {"local_size_y", 1}, {"local_size_z", 1}};
    for (const Tokens setting : split_tokens(inside(statement, open), ",")) {
      if (setting.size() < 3) continue;
      sides[setting[0].text] = integer(setting.subspan(2)).value_or(0);
      if (sides[setting[0].text] < 1)
        bad_input("{}: cannot work out {}; write it with numbers, constants or plain macros",
                  where(setting[0]), setting[0].text);
    }
    if (sides["local_size_z"] != 1)
      bad_input("{}: crosspass launches 2D groups, so local_size_z must be 1", where(statement[0]));
    set_group({sides["local_size_x"], sides["local_size_y"]}, statement, open);
    constants_["gl_WorkGroupSize_x"] = interface_.group->width;
    constants_["gl_WorkGroupSize_y"] = interface_.group->height;
  }

  void set_group(Size group, Tokens tokens, std::size_t open) {
    interface_.group = group;
    const std::size_t close = closing_bracket(tokens, open);
    // Brackets that a macro gave are not in the text, and cannot be rewritten.
    if (close == tokens.size() || source_.text[tokens[open].offset] != '(' ||
        source_.text[tokens[close].offset] != ')')
      return;
    interface_.group_offset = tokens[open].offset + 1;
    interface_.group_length = tokens[close].offset - interface_.group_offset;
  }

  void read_varying(Tokens statement, Tokens plain, bool is_block) {
    Varying& varying = interface_.varyings.emplace_back();
    for (const Token& token : statement)
      varying.declaration += (token == "in" || token == "varying" ? "out" : std::string(token.text)) + " ";
    const std::size_t open = position_of(plain, "{");
    const Tokens instance = is_block ? after_bracket(plain, open) : Tokens();
    for (const Tokens member : is_block ? split_tokens(inside(plain, open), ";") : std::vector{plain}) {
      for (auto [it, initialized] : declarators(member)) {
        if (!instance.empty()) it.name = fmt::format("{}.{}", instance[0].text, it.name);
        varying.targets.push_back(it);
      }
    }
    if (std::ranges::contains(varying.targets, "gl_FragCoord", &Declaration::name))
      interface_.varyings.pop_back();
  }

  void read_block(Tokens plain, Tokens head) {
    KernelPort port{{std::string(head.back().text), "block", where(head.back())},
                    has(head, "buffer") ? Access::storage : Access::uniform};
    for (const Tokens member : split_tokens(inside(plain, head.size()), ";")) {
      for (const auto& declarator : declarators(member)) port.members.push_back(declarator.first);
    }
    const Tokens instance = after_bracket(plain, head.size());
    port.instance = !instance.empty()          ? std::string(instance[0].text)
                    : port.members.size() == 1 ? port.members[0].name
                                               : "";
    const bool written = std::ranges::any_of(port.members, [&](const Declaration& member) {
      return is_assigned(member.name) || is_accumulated(member.name);
    });
    port.use = port.access == Access::uniform ? Use::read : use_of(plain, written);
    interface_.ports.push_back(std::move(port));
  }

  static Use use_of(Tokens qualifiers, bool written) {
    if (has(qualifiers, "writeonly")) return Use::write;
    return has(qualifiers, "readonly") || !written ? Use::read : Use::read_write;
  }

  void add_uniform(const Declaration& it, bool initialized, Tokens head, Tokens layout) {
    const bool is_sampler = it.type.contains("sampler");
    if (!is_sampler && !it.type.contains("image")) {
      interface_.values.push_back({it, !initialized && uses_[it.name].size() > 1});
      return;
    }
    if (uses_[it.name].size() < 2) return;
    if (!it.type.ends_with("2D"))
      bad_input("{}: '{}' is a {}, and crosspass binds 2D images only", it.where, it.name, it.type);
    // An image that is passed to a function may be written there.
    const bool only_read = std::ranges::all_of(std::span(uses_[it.name]).subspan(1), [&](std::size_t at) {
      return at >= 2 && (tokens_[at - 2] == "imageLoad" || tokens_[at - 2] == "imageSize");
    });
    KernelPort port{it, is_sampler ? Access::sampled : Access::image,
                    is_sampler ? Use::read : use_of(head, !only_read)};
    port.integer = it.type.starts_with('u') || it.type.starts_with("ii") || it.type.starts_with("is");
    for (const Token& qualifier : layout)
      port.format = port.format ? port.format : format_named(qualifier.text);
    interface_.ports.push_back(std::move(port));
  }

  void add_shared(const Declaration& it) {
    interface_.shared.push_back(
        {it, bytes_of(it.type) * std::max(it.count, 1), is_assigned(it.name), is_accumulated(it.name)});
  }

  /// The operator that follows a use of a name, after any subscripts and swizzles.
  [[nodiscard]] std::string_view operator_after(std::size_t at) const {
    for (++at; at < tokens_.size(); ++at) {
      if (tokens_[at] != "[" && tokens_[at] != ".") return tokens_[at].text;
      at = tokens_[at] == "[" ? closing_bracket(tokens_, at) : at + 1;
    }
    return {};
  }

  bool is_assigned(const std::string& name) {
    return std::ranges::any_of(uses_[name], [&](std::size_t at) { return operator_after(at) == "="; });
  }

  bool is_accumulated(const std::string& name) {
    return std::ranges::any_of(uses_[name], [&](std::size_t at) {
      if (operator_after(at) == "+=" || operator_after(at) == "++" || (at > 0 && tokens_[at - 1] == "++"))
        return true;
      const Tokens before = Tokens(tokens_).first(at).last(std::min<std::size_t>(at, 4));
      return std::ranges::any_of(before, [](const Token& token) { return token.text.starts_with("atom"); });
    });
  }

  static std::size_t parameters_of(Tokens function) {
    std::size_t open = 0;
    for (; open < function.size(); ++open) {
      if (function[open] != "(") continue;
      if (open == 0 || function[open - 1] != "__attribute__") break;
      open = closing_bracket(function, open);
    }
    return open;
  }

  void read_kernel(Tokens function) {
    if (const std::size_t open = position_of(function, "reqd_work_group_size") + 1; open < function.size()) {
      const std::vector<Tokens> sides = split_tokens(inside(function, open), ",");
      if (sides.size() == 3 && integer(sides[0]) > 0 && integer(sides[1]) > 0)
        set_group({*integer(sides[0]), *integer(sides[1])}, function, open);
    }
    const std::size_t open = parameters_of(function);
    const Tokens body = after_bracket(function, open);
    for (const Tokens parameter : split_tokens(inside(function, open), ",")) {
      for (const auto& declarator : declarators(parameter)) add_argument(declarator.first, parameter, body);
    }
    for (std::size_t i = 0; i < body.size(); ++i) {
      if (!has_qualifier(body.subspan(i, 1), "local")) continue;
      const Tokens declaration = body.subspan(i, position_of(body.subspan(i), ";"));
      if (has(declaration.first(position_of(declaration, "[")), "*")) continue;
      for (const auto& declarator : declarators(declaration)) add_shared(declarator.first);
    }
  }

  void add_argument(const Declaration& it, Tokens parameter, Tokens body) {
    if (it.type.starts_with("image")) {
      const Use use = has_qualifier(parameter, "write_only")   ? Use::write
                      : has_qualifier(parameter, "read_write") ? Use::read_write
                                                               : Use::read;
      const bool integer = use == Use::read ? has(body, "read_imageui") : has(body, "write_imageui");
      interface_.ports.push_back(
          {it, use == Use::read ? Access::sampled : Access::image, use, {}, {}, integer});
    } else if (has_qualifier(parameter, "global") || has_qualifier(parameter, "constant")) {
      const bool constant =
          has(parameter.first(position_of(parameter, "*")), "const") || has_qualifier(parameter, "constant");
      const bool stored_by_call = stores_to(body, it.name);
      const bool written = !constant && (is_assigned(it.name) || is_accumulated(it.name) || stored_by_call);
      interface_.ports.push_back(
          {it, Access::storage, written ? Use::read_write : Use::read, {}, format_of_pointer(it.type)});
    } else if (it.type != "sampler_t" && !it.type.empty()) {
      interface_.values.push_back({it});
      if (has_qualifier(parameter, "local")) interface_.values.back().type = "size in bytes";
    }
  }

  static bool stores_to(Tokens tokens, const std::string& name) {
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
      const std::vector<Tokens> arguments = tokens[i].text.starts_with("vstore")
                                                ? split_tokens(inside(tokens, i + 1), ",")
                                                : std::vector<Tokens>();
      if (!arguments.empty() && has(arguments.back(), name)) return true;
    }
    return false;
  }

  const Source& source_;
  std::vector<Token> tokens_;
  std::vector<std::size_t> line_starts_;
  std::map<std::string, std::vector<std::size_t>, std::less<>> uses_;
  std::map<std::string_view, int> constants_;
  bool modern_inputs_ = false;
  KernelInterface interface_;
};

}  // namespace

std::size_t KernelInterface::shared_bytes() const {
  std::size_t total = 0;
  for (const SharedArray& array : shared) total += array.bytes;
  return total;
}

KernelInterface read_interface(const Source& source, Backend backend, const std::string& entry) {
  Reader reader(source);
  return backend == Backend::opencl ? reader.read_opencl(entry)
                                    : reader.read_glsl(backend == Backend::gl_fragment);
}

int components_of(std::string_view type) {
  const std::string_view digits = type.substr(type.find_last_not_of("0123456789") + 1);
  const int count = digits.empty() || digits.size() > 2 ? 1 : std::max(1, std::stoi(std::string(digits)));
  return type.starts_with("mat") ? count * count : count;
}

}  // namespace crosspass
