#include "core/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <random>
#include <system_error>

#include "core/device.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(std::string_view verb, const fs::path& path, int error = errno) {
  bad_input("cannot {} {}: {}", verb, path.string(), std::generic_category().message(error));
}

class Descriptor : Immovable {
 public:
  Descriptor(const fs::path& path, int flags) : number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// The file that a write to `path` replaces.
fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) refuse("write", path, error.value());
  return real;
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

}  // namespace

void check_readable(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || ::access(path.c_str(), R_OK) != 0) refuse("read", path);
  if (S_ISDIR(status.st_mode)) bad_input("cannot read {}: it is a folder", path.string());
  if (!S_ISREG(status.st_mode))
    bad_input("cannot read {}: it is a pipe or a device; save it to a file first", path.string());
  if (status.st_size == 0) bad_input("cannot read {}: it is empty", path.string());
}

std::string read_text_file(const fs::path& path, std::size_t max_bytes) {
  const Descriptor file(path, O_RDONLY);
  if (!file.is_open()) refuse("read", path);
  std::string text;
  char block[1 << 16];
  while (const ssize_t count = ::read(file.number(), block, sizeof block)) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) refuse("read", path);
    text.append(block, count);
    if (text.size() > max_bytes) {
      bad_input("cannot read {}: it is past the limit of {}", path.string(), format_bytes(max_bytes));
    }
  }
  if (text.contains('\0'))
    bad_input("cannot read {}: it is UTF-16, or not text; save it as UTF-8", path.string());
  return text;
}

void check_writable(const fs::path& path) {
  if (is_stream(path)) return;
  const fs::path target = resolved(path);
  std::error_code ignored;
  if (!path.has_filename() || fs::is_directory(target, ignored)) refuse("write", path, EISDIR);
  if (::access(target.c_str(), W_OK) != 0 && errno != ENOENT) refuse("write", path);
  if (::access(target.parent_path().c_str(), W_OK | X_OK) != 0) refuse("write", path);
}

void write_atomically(const fs::path& path, const std::function<void(int)>& write) {
  check_writable(path);
  if (is_stream(path)) {
    const Descriptor stream(path, O_WRONLY);
    if (!stream.is_open()) refuse("write", path);
    write(stream.number());
    return;
  }

  const fs::path target = resolved(path);
  const fs::path temporary = target.parent_path() / fmt::format(".crosspass-{:08x}", std::random_device{}());
  const Descriptor file(temporary, O_RDWR | O_CREAT | O_EXCL);
  if (!file.is_open()) refuse("write", path);
  try {
    // A private file must stay private.
    if (struct stat old{}; ::stat(target.c_str(), &old) == 0) ::fchmod(file.number(), old.st_mode & 0777);
    write(file.number());
    if (::fsync(file.number()) != 0 || ::rename(temporary.c_str(), target.c_str()) != 0)
      refuse("write", path);
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
}

void write_file(const fs::path& path, std::string_view text) {
  write_atomically(path, [&](int descriptor) {
    while (!text.empty()) {
      const ssize_t count = ::write(descriptor, text.data(), text.size());
      if (count < 0 && errno != EINTR) refuse("write", path);
      if (count > 0) text.remove_prefix(count);
    }
  });
}

void with_file_lock(const fs::path& path, const std::function<void()>& work) {
  // The file itself is replaced on each write, so the lock is on its folder.
  const Descriptor folder(resolved(path).parent_path(), O_RDONLY | O_DIRECTORY);
  if (!folder.is_open()) refuse("write", path);
  while (::flock(folder.number(), LOCK_EX) != 0) {
    if (errno != EINTR) refuse("lock", path);
  }
  work();
}

fs::path cache_directory() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && cache[0] == '/') {
    return fs::path(cache) / "crosspass";
  }
  const char* home = std::getenv("HOME");
  return home != nullptr && home[0] != '\0' ? fs::path(home) / ".cache" / "crosspass" : fs::path();
}

}  // namespace crosspass
