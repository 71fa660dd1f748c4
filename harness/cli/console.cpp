#include "harness/cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "harness/cli/table.hpp"

namespace crosspass {
namespace {

constexpr std::size_t page_width = 100;

bool is_styled_terminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && terminal != nullptr && std::string_view(terminal) != "dumb";
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe(text);
  for (char& letter : safe) {
    if (letter != '\n' && (static_cast<unsigned char>(letter) < ' ' || letter == '\x7F'))
      letter = letter == '\t' ? ' ' : '?';
  }
  return safe;
}

Console::Console(Worker& worker, bool output_is_data)
    : worker_(worker), shows_progress_(is_styled_terminal(STDERR_FILENO)) {
  if (!output_is_data) return;
  // Drivers and kernels may print too.
  data_ = fdopen(dup(STDOUT_FILENO), "w");
  if (data_ == nullptr) bad_input("standard output is closed");
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

Console::~Console() {
  clear_progress();
  if (data_ != stdout) std::fclose(data_);
}

void Console::write(std::FILE* stream, std::string_view text) {
  clear_progress();
  if (!worker_.claim_output()) return;
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    bad_input("cannot write to standard {}: {}", stream == stderr ? "error" : "output",
              std::generic_category().message(errno));
  }
}

void Console::print(std::string_view text) { write(stdout, printable(text) + "\n"); }

void Console::heading(std::string_view text) {
  const bool bold = is_styled_terminal(STDOUT_FILENO) && std::getenv("NO_COLOR") == nullptr;
  write(stdout, fmt::format("{}{}{}\n", bold ? "\x1b[1m" : "", printable(text), bold ? "\x1b[0m" : ""));
}

void Console::paragraph(std::string_view text, std::string_view lead) {
  const std::size_t indent = display_width(lead);
  std::string lines(lead);
  std::size_t column = indent;
  for (const std::string& word : split(text, ' ')) {
    if (column > indent && column + 1 + display_width(word) > page_width) {
      lines += "\n" + std::string(column = indent, ' ');
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += display_width(word);
  }
  print(lines);
}

void Console::note(std::string_view text) { write(stderr, printable(text) + "\n"); }

void Console::write_data(const std::string& destination, std::string_view text) {
  destination == "-" ? write(data_, text) : write_file(destination, text);
}

void Console::progress(const std::string& activity) {
  if (!shows_progress_ || Clock::now() - last_progress_ < std::chrono::milliseconds(50)) return;
  last_progress_ = Clock::now();
  winsize window{};
  const std::size_t columns =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1 ? window.ws_col : 80;
  fmt::print(stderr, "\r\x1b[K{}\r", printable(activity).substr(0, columns - 1));
  progress_shown_ = true;
}

void Console::clear_progress() {
  if (std::exchange(progress_shown_, false)) std::fputs("\r\x1b[K", stderr);
  last_progress_ = {};
}

}  // namespace crosspass
