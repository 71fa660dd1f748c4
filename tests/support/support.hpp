#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>

#include "crosspass/crosspass.hpp"

namespace crosspass {

using testing::HasSubstr;
using testing::Not;

/// The message of the error that `work` must throw with this code.
std::string error_of(ErrorCode code, const std::function<void()>& work);
inline std::string refusal_of(const std::function<void()>& work) {
  return error_of(ErrorCode::bad_input, work);
}

/// An image whose sample at (x, y, channel) is `value(x, y, channel)`.
Image image_of(Shape shape, const std::function<double(int x, int y, int channel)>& value);

testing::AssertionResult same_pixels(ConstImageView actual, ConstImageView expected,
                                     Tolerance tolerance = {});

Expected reference_of(const Workload& workload, ConstImageView input, const Settings& parameters = {});

/// A folder that lasts as long as the test.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] std::string operator/(const std::string& name) const { return (path_ / name).string(); }
  /// Returns the file's path.
  std::string write(const std::string& name,
                    std::string_view bytes) const;  // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

/// A path in the source tree. Tests that were built elsewhere find it from the working directory.
std::string source_path(const std::string& path);

/// Letters, digits and underscores, as GoogleTest wants a parameter's name.
std::string test_name(std::string text);

}  // namespace crosspass
