#pragma once

#include <functional>
#include <string>
#include <vector>

namespace crosspass {

/// A kernel's text with its includes expanded, and where each line came from.
struct Source {
  struct Origin {
    int file = 0;  ///< Index into `files`.
    int line = 0;  ///< From 1.

    bool operator==(const Origin&) const = default;
  };

  std::string text;
  std::vector<std::string> files;  ///< The top file comes first.
  std::vector<Origin> origins;     ///< One for each line of `text`.
  bool is_built_in = false;        ///< If it does not compile, the fault is then the driver's.

  bool operator==(const Source&) const = default;
};

/// Returns a file's text, or throws `Error`.
using FileReader = std::function<std::string(const std::string& path)>;

/// Reads `path`, and expands each `#include "name"` relative to the file that holds it. Byte-order
/// marks and carriage returns are dropped. A loop of includes is `bad_input`.
Source load_source(const std::string& path, const FileReader& read);

}  // namespace crosspass
