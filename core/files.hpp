#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

// Files that are read within a limit, and written whole or not at all. Failures are `bad_input`, and name
// the file and the cause.
namespace crosspass {

/// Refuses a folder, a pipe, a missing file and an empty one.
void check_readable(const std::filesystem::path& path);
/// Text in UTF-16 is refused by name.
std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Finds out now, before any long work, whether `path` could be written.
void check_writable(const std::filesystem::path& path);

/// `write` fills a temporary file, given by its descriptor, which then takes the place of `path`. A
/// symbolic link is followed, and a device or a pipe is written directly.
void write_atomically(const std::filesystem::path& path, const std::function<void(int descriptor)>& write);
void write_file(const std::filesystem::path& path, std::string_view text);

/// Runs `work` while no other process does so for the same path.
void with_file_lock(const std::filesystem::path& path, const std::function<void()>& work);

/// crosspass's folder in the user's cache. It may not exist yet, and is empty if the user has no home.
std::filesystem::path cache_directory();

}  // namespace crosspass
