#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace crosspass {

enum class ErrorCode {
  bad_input,    ///< The request is malformed, whatever the device.
  unsupported,  ///< The request is sound, but this device or variant cannot serve it.
  compile,      ///< A kernel of yours did not compile; `log()` has the compiler's words.
  driver,       ///< A driver call failed, or a built-in kernel did not compile.
};

/// The one exception type that crosspass throws. `what()` is a single line that names the cause.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message, std::string log = {})
      : std::runtime_error(message), code_(code), log_(std::move(log)) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }
  /// What the driver said, if anything. Line numbers refer to the kernel's own files.
  [[nodiscard]] const std::string& log() const noexcept { return log_; }

 private:
  ErrorCode code_;
  std::string log_;
};

}  // namespace crosspass
