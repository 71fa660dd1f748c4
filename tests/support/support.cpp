#include "tests/support/support.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/samples.hpp"
#include "harness/verify/comparison.hpp"

namespace crosspass {

namespace fs = std::filesystem;

std::string error_of(ErrorCode code, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return {};
}

Image image_of(Shape shape, const std::function<double(int, int, int)>& value) {
  Image image(shape);
  const int channels = shape.format.channels;
  for (int y = 0; y < shape.size.height; ++y) {
    for (int i = 0; i < samples_per_row(shape); ++i)
      set_sample(image.view(), i, y, value(i / channels, y, i % channels));
  }
  return image;
}

testing::AssertionResult same_pixels(ConstImageView actual, ConstImageView expected, Tolerance tolerance) {
  if (actual.shape != expected.shape) {
    return testing::AssertionFailure()
           << to_string(actual.shape.size) << " " << to_string(actual.shape.format) << " is not "
           << to_string(expected.shape.size) << " " << to_string(expected.shape.format);
  }
  const Comparison comparison = compare(actual, expected, tolerance, {});
  if (comparison.matches()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << describe(comparison, "sample " + std::to_string(comparison.index) +
                                                                 " of row " + std::to_string(comparison.y));
}

Expected reference_of(const Workload& workload, ConstImageView input, const Settings& parameters) {
  return std::move(workload.reference(make_problem(workload, input.shape, parameters), {&input, 1})[0]);
}

Folder::Folder() {
  std::string name = (fs::temp_directory_path() / "crosspass-test-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Folder::write(const std::string& name, std::string_view bytes) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return *this / name;
}

std::string Folder::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<std::string> Folder::names() const {
  std::vector<std::string> found;
  for (const auto& entry : fs::directory_iterator(path_)) found.push_back(entry.path().filename().string());
  std::ranges::sort(found);
  return found;
}

std::string source_path(const std::string& path) {
  return ((fs::exists(CROSSPASS_SOURCE_DIR) ? fs::path(CROSSPASS_SOURCE_DIR) : fs::current_path()) / path)
      .string();
}

std::string test_name(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return text;
}

}  // namespace crosspass
