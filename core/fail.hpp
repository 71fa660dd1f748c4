#pragma once

#include <fmt/core.h>

#include <optional>

#include "crosspass/error.hpp"

namespace crosspass {

template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void bad_input(fmt::format_string<Args...> format, Args&&... args) {
  fail(ErrorCode::bad_input, format, std::forward<Args>(args)...);
}

template <class... Args>
[[noreturn]] void unsupported(fmt::format_string<Args...> format, Args&&... args) {
  fail(ErrorCode::unsupported, format, std::forward<Args>(args)...);
}

/// Runs `step`, and returns its error instead of throwing it.
template <class Step>
std::optional<Error> attempt(const Step& step) {
  try {
    step();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

}  // namespace crosspass
