#pragma once

#include <span>
#include <string_view>

#include "core/fail.hpp"

namespace crosspass {

/// A text file as it was at build time. See `crosspass_embed` in cmake/helpers.cmake.
struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

inline std::string_view embedded_text(std::span<const EmbeddedFile> files, std::string_view path) {
  for (const EmbeddedFile& file : files) {
    if (file.path == path) return file.text;
  }
  bad_input("there is no built-in file {}", path);
}

}  // namespace crosspass
