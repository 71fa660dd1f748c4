#include "harness/results/result.hpp"

namespace crosspass {

std::string to_string(Status status) {
  constexpr const char* names[] = {"ok", "mismatch", "unsupported", "error"};
  return names[static_cast<std::size_t>(status)];
}

void Result::fail_with(const Error& error) {
  status = error.code() == ErrorCode::unsupported ? Status::unsupported : Status::error;
  users_fault = error.code() == ErrorCode::bad_input || error.code() == ErrorCode::compile;
  reason = error.what();
  log = error.log();
  timing = {};
}

}  // namespace crosspass
