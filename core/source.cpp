#include "crosspass/source.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string_view>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

constexpr std::size_t max_source_bytes = std::size_t{16} << 20;
constexpr std::size_t max_source_files = 1000;

std::optional<std::string> included_name(std::string_view line) {
  for (const std::string_view word : {"#", "include", "\""}) {
    line = trim(line);
    if (!line.starts_with(word)) return std::nullopt;
    line.remove_prefix(word.size());
  }
  return std::string(line.substr(0, line.find('"')));
}

class Expander {
 public:
  explicit Expander(const FileReader& read) : read_(read) {}

  Source expand(const std::string& path) {
    append(path, read_(path));
    return std::move(source_);
  }

 private:
  void append(const std::string& path, std::string_view text) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

    const int file = static_cast<int>(source_.files.size());
    source_.files.push_back(path);
    open_.push_back(path);
    bool in_comment = false;
    for (int number = 1; !text.empty(); ++number) {
      const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
      const std::string_view line = text.substr(0, end);
      text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));

      if (const auto name = in_comment ? std::nullopt : included_name(line)) {
        include(*name, path, number);
        continue;
      }
      code_in(line, in_comment);
      source_.text.append(line).push_back('\n');
      source_.origins.push_back({file, number});
      if (source_.text.size() > max_source_bytes) {
        bad_input("{}: with its includes it is past the limit of {}", open_[0],
                  format_bytes(max_source_bytes));
      }
    }
    open_.pop_back();
  }

  void include(const std::string& name, const std::string& from, int line) {
    const std::string path = (std::filesystem::path(from).parent_path() / name).lexically_normal().string();
    if (std::ranges::contains(open_, path)) {
      bad_input("{}:{}: include loop: {} -> {}", from, line, join(open_, " -> "), path);
    }
    if (source_.files.size() >= max_source_files) {
      bad_input("{}:{}: past the limit of {} includes", from, line, max_source_files);
    }
    std::string text;
    try {
      text = read_(path);
    } catch (const Error& error) {
      bad_input("{}:{}: {}", from, line, error.what());
    }
    append(path, text);
  }

  const FileReader& read_;
  Source source_;
  std::vector<std::string> open_;
};

}  // namespace

Source load_source(const std::string& path, const FileReader& read) { return Expander(read).expand(path); }

}  // namespace crosspass
