#pragma once

#include "library/json_file.hpp"
#include "tests/support/support.hpp"

namespace crosspass {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
  /// Both streams, with each run of white space as one space, so that wrapping does not matter.
  [[nodiscard]] std::string words() const;
};

/// A test that runs the command in a folder of its own, with no tuning of the user's.
class CommandTest : public testing::Test {
 protected:
  /// `$crosspass` is the command.
  [[nodiscard]] Outcome shell(const std::string& script) const;
  /// `before` goes in front of it: variables, or a wrapper.
  [[nodiscard]] Outcome crosspass(const std::string& arguments, const std::string& before = {}) const {
    return shell(before + " \"$crosspass\" " + arguments);
  }

  /// Expects exit status 2, and one line on standard error that has `cause`.
  void expect_refused(const std::string& arguments, const std::string& cause) const;

  /// Whether the default devices are PoCL and llvmpipe, which can be made to fail and to hang.
  [[nodiscard]] bool has_software_devices() const;

  /// A small RGB picture.
  void write_picture(const std::string& name, Size size = {40, 30}) const;

  Folder folder;
};

}  // namespace crosspass
