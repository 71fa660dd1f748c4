#pragma once

#include <functional>
#include <optional>

#include "workloads/user/tokens.hpp"

// Arithmetic as in C, with min, max, ceil and floor.
namespace crosspass {

/// Gives a name's value, or throws `bad_input`.
using NameLookup = std::function<double(std::string_view name)>;

/// In real numbers, so 1/width is a fraction. Throws `bad_input`.
double evaluate(std::string_view text, const NameLookup& lookup);

/// In whole numbers, as a kernel's compiler would have it. Nothing if that cannot be worked out.
std::optional<int> try_evaluate_integer(Tokens tokens, const NameLookup& lookup);

}  // namespace crosspass
