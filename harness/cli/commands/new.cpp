#include <filesystem>

#include "core/embedded.hpp"
#include "core/files.hpp"
#include "harness/cli/commands/commands.hpp"

namespace crosspass {

std::span<const EmbeddedFile> embedded_starter();

namespace {

namespace fs = std::filesystem;

/// As a shell takes it.
std::string quoted_path(const fs::path& path) {
  std::string text = path.string().contains('/') ? path.string() : "./" + path.string();
  if (text.find_first_of(" \t\n\"'\\$`!*?[](){}<>|&;#~") == std::string::npos) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

int new_command(App& app) {
  const fs::path folder = app.options.operands[0];
  const auto destination = [&](const EmbeddedFile& file) { return folder / fs::path(file.path).filename(); };
  std::error_code error;
  for (const EmbeddedFile& file : embedded_starter()) {
    if (fs::exists(fs::symlink_status(destination(file), error)))
      bad_input("{} exists already, and would be lost", destination(file).string());
  }
  if (fs::create_directories(folder, error); error)
    bad_input("cannot make {}: {}", folder.string(), error.message());

  for (const EmbeddedFile& file : embedded_starter()) {
    write_file(destination(file), file.text);
    app.console.print("wrote " + destination(file).string());
  }
  app.console.print(fmt::format("\nNext: crosspass bench {} --explain", quoted_path(folder)));
  return exit_status::ok;
}

}  // namespace crosspass
