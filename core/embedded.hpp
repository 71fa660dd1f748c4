#pragma once

#include <span>
#include <string_view>

#include "core/fail.hpp"
#include "crosspass/source.hpp"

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

inline Source embedded_source(std::span<const EmbeddedFile> files, const std::string& path) {
  Source source =
      load_source(path, [&](const std::string& file) { return std::string(embedded_text(files, file)); });
  source.is_built_in = true;
  return source;
}

}  // namespace crosspass
