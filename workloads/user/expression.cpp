#include "workloads/user/expression.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

struct Operator {
  std::string_view text;
  int strength;
  double (*apply)(double, double);
};

constexpr Operator operators[] = {
    {"||", 1, [](double a, double b) -> double { return a != 0 || b != 0; }},
    {"&&", 2, [](double a, double b) -> double { return a != 0 && b != 0; }},
    {"==", 3, [](double a, double b) -> double { return a == b; }},
    {"!=", 3, [](double a, double b) -> double { return a != b; }},
    {"<", 4, [](double a, double b) -> double { return a < b; }},
    {">", 4, [](double a, double b) -> double { return a > b; }},
    {"<=", 4, [](double a, double b) -> double { return a <= b; }},
    {">=", 4, [](double a, double b) -> double { return a >= b; }},
    {"<<", 5, [](double a, double b) { return a * std::exp2(b); }},
    {">>", 5, [](double a, double b) { return std::floor(a / std::exp2(b)); }},
    {"+", 6, [](double a, double b) { return a + b; }},
    {"-", 6, [](double a, double b) { return a - b; }},
    {"*", 7, [](double a, double b) { return a * b; }},
    {"/", 7, [](double a, double b) { return a / b; }},
    {"%", 7, [](double a, double b) { return std::fmod(a, b); }},
};

class Evaluator {
 public:
  Evaluator(Tokens tokens, const NameLookup& lookup, bool whole)
      : rest_(tokens), lookup_(lookup), whole_(whole) {}

  double all() {
    const double value = binary(1);
    if (!rest_.empty()) bad_input("'{}' was not expected", rest_[0].text);
    if (!std::isfinite(value)) bad_input("its value is not finite");
    return value;
  }

 private:
  Token take() {
    if (rest_.empty()) bad_input("it ends too soon");
    return std::exchange(rest_, rest_.subspan(1))[0];
  }

  void expect(std::string_view text) {
    if (const Token token = take(); token != text) bad_input("expected '{}', not '{}'", text, token.text);
  }

  double binary(int weakest) {
    double value = operand();
    while (!rest_.empty()) {
      const Operator* next = std::ranges::find(operators, rest_[0].text, &Operator::text);
      if (next == std::end(operators) || next->strength < weakest) break;
      take();
      value = next->apply(value, binary(next->strength + 1));
      if (whole_) value = std::trunc(value);
    }
    return value;
  }

  double operand() {
    constexpr int most_operands = 500;
    if (++operands_ > most_operands) bad_input("it is past the limit of {} operands", most_operands);
    const Token token = take();
    if (token == "-") return -operand();
    if (token == "!") return operand() == 0 ? 1 : 0;
    if (token == "(") return argument(")");
    if (!token.is_word()) return number(token.text);
    if (rest_.empty() || rest_[0] != "(") return lookup_(token.text);

    take();
    if (token == "min" || token == "max") {
      const double a = argument(",");
      const double b = argument(")");
      return token == "min" ? std::min(a, b) : std::max(a, b);
    }
    if (token == "ceil") return std::ceil(argument(")"));
    if (token != "floor" && token != "int" && token != "uint")
      bad_input("unknown function '{}'; choose from min, max, ceil, floor", token.text);
    return std::floor(argument(")"));
  }

  double argument(std::string_view end) {
    const double value = binary(1);
    expect(end);
    return value;
  }

  [[nodiscard]] double number(std::string_view text) const {
    if (whole_ && text.starts_with("0x"))
      return static_cast<double>(std::strtoull(std::string(text).c_str(), nullptr, 16));
    if (whole_) text = text.substr(0, text.find_last_not_of("uU") + 1);
    return parse_number(text, "each operand");
  }

  Tokens rest_;
  const NameLookup& lookup_;
  bool whole_;
  int operands_ = 0;
};

}  // namespace

double evaluate(std::string_view text, const NameLookup& lookup) {
  try {
    return Evaluator(tokenize(text), lookup, false).all();
  } catch (const Error& error) {
    bad_input("in '{}': {}", text.substr(0, 80), error.what());
  }
}

std::optional<int> try_evaluate_integer(Tokens tokens, const NameLookup& lookup) {
  try {
    const double value = Evaluator(tokens, lookup, true).all();
    return std::abs(value) < 0x1p31 ? std::optional(static_cast<int>(value)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace crosspass
