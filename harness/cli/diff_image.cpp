#include "harness/cli/diff_image.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/samples.hpp"
#include "harness/cli/image_file.hpp"

namespace crosspass {
namespace {

FileTraits rgb_traits() {
  FileTraits traits = traits_for(formats::rgba8);
  traits.channels.pop_back();
  return traits;
}

Image draw(ConstImageView actual, const Expected& expected) {
  const auto [size, format] = actual.shape;
  const ConstImageView wanted = expected.image.view();
  const auto pixel = [](ConstImageView image, int x, int y) {
    return ConstImageView{image.row(y) + x * image.shape.format.pixel_bytes(), {{1, 1}, image.shape.format}};
  };
  const double largest = compare(actual, wanted, expected.tolerance, poison).max_error;

  Image picture({size, formats::rgba8});
  auto colour = picture.as<std::array<std::uint8_t, 4>>().begin();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Comparison here = compare(pixel(actual, x, y), pixel(wanted, x, y), expected.tolerance, poison);
      const auto level = [](double share, int least, int most) {
        return static_cast<std::uint8_t>(least + (most - least) * std::fmax(0.0, std::fmin(share, 1.0)));
      };
      const std::uint8_t grey = level(sample_at(wanted, x * format.channels, y) / full_scale(format), 0, 80);
      *colour++ = here.matches() ? std::array<std::uint8_t, 4>{grey, grey, grey}
                  : here.unwritten != 0
                      ? std::array<std::uint8_t, 4>{40, 90, 255}
                      : std::array<std::uint8_t, 4>{level(here.max_error / largest, 140, 255)};
    }
  }
  return picture;
}

}  // namespace

DiffImage::DiffImage(std::string path) : path_(std::move(path)) {
  if (!path_.empty()) check_image_destination(path_, rgb_traits());
}

void DiffImage::write_if_first(App& app, Fixture& fixture, std::span<const Contender> contenders,
                               std::span<const Result> rows) {
  const auto wrong = std::ranges::find(rows, Status::mismatch, &Result::status);
  if (path_.empty() || wrong == rows.end() || fixture.expected() == nullptr) return;

  ImageFile file{rgb_traits()};
  Trial trial(app.machine(), fixture, *std::ranges::find(contenders, wrong->label, &Contender::label));
  file.planes.push_back(draw(trial.run_from(poison)[0], fixture.expected()->at(0)));
  write_image_file(path_, file);
  app.console.note(fmt::format("{} shows where {} differs: in red, or in blue where it wrote nothing.",
                               std::exchange(path_, {}), wrong->label));
}

}  // namespace crosspass
