#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crosspass/plan.hpp"

namespace crosspass {

/// A word, a number or an operator of a C-like language.
struct Token {
  std::string_view text;
  std::size_t offset = 0;  ///< In the text that was read. What a macro gives has the offset of its name.

  [[nodiscard]] bool is_word() const;
  bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::span<const Token>;

/// Leaves out comments. A directive is a "#" token, its own tokens, and a "\n" token.
std::vector<Token> tokenize(std::string_view text);

/// The tokens that the compiler will see, as far as conditionals and macros without arguments decide it.
std::vector<Token> preprocess(std::string_view text);

/// The index of the bracket that closes the one at `open`, or the size if there is none.
std::size_t closing_bracket(Tokens tokens, std::size_t open);

/// The pieces between separators that are outside any bracket.
std::vector<Tokens> split_tokens(Tokens tokens, std::string_view separator);

}  // namespace crosspass
