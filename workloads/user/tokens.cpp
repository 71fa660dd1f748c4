#include "workloads/user/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "core/fail.hpp"
#include "workloads/user/expression.hpp"

namespace crosspass {
namespace {

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }
bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::size_t token_length(std::string_view rest) {
  std::size_t length = 1;
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    const auto continues = [&](char letter) {
      return is_word_letter(letter) || letter == '.' ||
             ((letter == '+' || letter == '-') && std::tolower(rest[length - 1]) == 'e');
    };
    while (length < rest.size() && continues(rest[length])) ++length;
  } else if (is_word_letter(rest[0])) {
    while (length < rest.size() && is_word_letter(rest[length])) ++length;
  } else {
    constexpr std::string_view pairs[] = {"==", "!=", "<=", ">=", "&&", "||",
                                          "<<", ">>", "+=", "-=", "++", "--"};
    if (std::ranges::contains(pairs, rest.substr(0, 2))) length = 2;
  }
  return length;
}

int nesting_change(const Token& token) {
  if (token == "(" || token == "[" || token == "{") return 1;
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

class Preprocessor {
 public:
  std::vector<Token> run(Tokens tokens) {
    std::vector<Token> output;
    for (auto token = tokens.begin(); token != tokens.end(); ++token) {
      if (*token == "#") {
        const auto end = std::find(token, tokens.end(), "\n");
        if (end - token > 1) obey(token[1].text, Tokens(token + 2, end));
        if (end == tokens.end()) break;
        token = end;
      } else if (is_active()) {
        expand(*token, token->offset, output);
      }
    }
    return output;
  }

 private:
  struct Branch {
    bool active = false;
    bool taken = false;  ///< By this or an earlier arm; or the whole conditional is in a dead one.
  };
  struct Macro {
    Tokens body;
    bool expands = true;  ///< False if it takes arguments, and while it is being expanded.
  };

  [[nodiscard]] bool is_active() const { return branches_.empty() || branches_.back().active; }

  void obey(std::string_view directive, Tokens rest) {
    const std::string_view name = rest.empty() ? "" : rest[0].text;
    if (directive.starts_with("if")) branches_.push_back({false, !is_active()});
    if (!branches_.empty() && (directive.starts_with("if") || directive == "elif" || directive == "else")) {
      Branch& branch = branches_.back();
      branch.active =
          !branch.taken && (directive == "else"    ? true
                            : directive.size() > 4 ? macros_.contains(name) == (directive == "ifdef")
                                                   : holds(rest));
      branch.taken |= branch.active;
    }
    if (directive == "endif" && !branches_.empty()) branches_.pop_back();
    if (!is_active() || rest.empty()) return;
    if (directive == "undef") macros_.erase(name);
    if (directive == "define") {
      const bool takes_arguments =
          rest.size() > 1 && rest[1] == "(" && rest[1].offset == rest[0].offset + name.size();
      macros_[name] = {rest.subspan(1), !takes_arguments};
    }
  }

  bool holds(Tokens condition) {
    std::vector<Token> expanded;
    for (std::size_t i = 0; i < condition.size(); ++i) {
      if (condition[i] != "defined") {
        expand(condition[i], 0, expanded);
        continue;
      }
      const bool bracketed = i + 1 < condition.size() && condition[i + 1] == "(";
      i += bracketed ? 2 : 1;
      expanded.push_back({i < condition.size() && macros_.contains(condition[i].text) ? "1" : "0"});
      i += bracketed ? 1 : 0;
    }
    // What cannot be worked out here is the compiler's to judge; its declarations are taken as present.
    return try_evaluate_integer(expanded, [](std::string_view) { return 0; }).value_or(1) != 0;
  }

  void expand(const Token& token, std::size_t offset, std::vector<Token>& output, int depth = 0) {
    constexpr int deepest = 64;
    constexpr std::size_t most_expansions = 4'000'000;
    if (++expansions_ > most_expansions || depth > deepest) bad_input("its macros expand past the limit");
    const auto macro = macros_.find(token.text);
    if (macro == macros_.end() || !macro->second.expands) return output.push_back({token.text, offset});
    macro->second.expands = false;
    for (const Token& part : macro->second.body) expand(part, offset, output, depth + 1);
    macro->second.expands = true;
  }

  std::vector<Branch> branches_;
  std::map<std::string_view, Macro> macros_;
  std::size_t expansions_ = 0;
};

}  // namespace

bool Token::is_word() const { return !text.empty() && is_word_letter(text[0]) && !is_digit(text[0]); }

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  bool in_directive = false;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//")) {
      at += std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with("/*")) {
      at += std::min(rest.find("*/", 2), rest.size()) + 2;
    } else if (rest.starts_with("\\\n")) {
      at += 2;
    } else if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) {
      if (rest[0] == '\n' && std::exchange(in_directive, false)) tokens.push_back({"\n", at});
      ++at;
    } else {
      in_directive |= rest[0] == '#';
      tokens.push_back({rest.substr(0, token_length(rest)), at});
      at += tokens.back().text.size();
    }
  }
  return tokens;
}

std::vector<Token> preprocess(std::string_view text) { return Preprocessor().run(tokenize(text)); }

std::size_t closing_bracket(Tokens tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    depth += nesting_change(tokens[i]);
    if (depth == 0) return i;
  }
  return tokens.size();
}

std::vector<Tokens> split_tokens(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> pieces;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= tokens.size(); ++i) {
    if (i < tokens.size()) depth += nesting_change(tokens[i]);
    if (i == tokens.size() || (depth == 0 && tokens[i] == separator)) {
      if (i > start) pieces.push_back(tokens.subspan(start, i - start));
      start = i + 1;
    }
  }
  return pieces;
}

}  // namespace crosspass
