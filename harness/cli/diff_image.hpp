#pragma once

#include "harness/cli/app.hpp"

namespace crosspass {

/// --diff-image: the expected picture in dim grey, with what differs in red, and what was never written in
/// blue.
class DiffImage {
 public:
  /// Checks the destination now. With an empty path, it does nothing.
  explicit DiffImage(std::string path);

  /// Draws the first mismatch that it is shown.
  void write_if_first(App& app, Fixture& fixture, std::span<const Contender> contenders,
                      std::span<const Result> rows);

 private:
  std::string path_;
};

}  // namespace crosspass
