#include "harness/cli/image_file.hpp"

#include <vips/vips.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <mutex>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/parallel.hpp"
#include "core/samples.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

struct Unref {
  void operator()(void* object) const { g_object_unref(object); }
};
template <class Object>
using Ref = std::unique_ptr<Object, Unref>;
using Picture = Ref<VipsImage>;

void start_vips() {
  static std::once_flag once;
  std::call_once(once, [] {
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, [](auto...) {}, nullptr);
    if (vips_init("crosspass") != 0)
      fail(ErrorCode::driver, "libvips did not start: {}", vips_error_buffer());
    vips_cache_set_max(0);
    // PDF and SVG are programs more than images, and OpenEXR would be read through half floats.
    vips_block_untrusted_set(TRUE);
    for (const char* name : {"VipsForeignLoadPdf", "VipsForeignLoadSvg", "VipsForeignLoadOpenexr"})
      vips_operation_block_set(name, TRUE);
    for (const char* name : {"VipsForeignLoadPpm", "VipsForeignSaveMagick"})
      vips_operation_block_set(name, FALSE);
  });
}

/// Turns libvips's failures into errors that start with `subject`.
class Calls {
 public:
  explicit Calls(std::string subject) : subject_(std::move(subject)) {
    start_vips();
    vips_error_clear();
  }

  [[noreturn]] void refuse(std::string_view cause) const { bad_input("{}: {}", subject_, cause); }

  void check(bool succeeded) const {
    if (succeeded) return;
    std::vector<std::string> lines = split(trim(vips_error_buffer()), '\n');
    if (lines[0].ends_with("operation is blocked"))
      refuse("its format is turned off for safety; use PNG or TIFF");
    refuse(lines[0].empty() ? "libvips gave no reason" : lines[0]);
  }

  template <class Object>
  Ref<Object> own(Object* object) const {
    check(object != nullptr);
    return Ref<Object>(object);
  }

  /// Calls an operation that makes an image from one other.
  template <class Operation, class... Args>
  Picture apply(Operation operation, const Picture& input, Args... args) const {
    VipsImage* output = nullptr;
    check(operation(input.get(), &output, args..., nullptr) == 0);
    return Picture(output);
  }

 private:
  std::string subject_;
};

VipsBandFormat band_format(SampleType type) {
  return type == SampleType::unorm8    ? VIPS_FORMAT_UCHAR
         : type == SampleType::unorm16 ? VIPS_FORMAT_USHORT
                                       : VIPS_FORMAT_FLOAT;
}

std::string describe_samples(const VipsImage& image) {
  const bool is_float = vips_band_format_isfloat(image.BandFmt) != 0;
  return fmt::format("{}-bit {}", 8 * vips_format_sizeof(image.BandFmt),
                     is_float                                      ? "floats"
                     : vips_band_format_isuint(image.BandFmt) != 0 ? "integers"
                                                                   : "signed integers");
}

/// Only ImageMagick reads BMP. It is let at nothing else, since it would take PDF, SVG and OpenEXR too.
void admit_bmp(bool admit) { vips_operation_block_set("VipsForeignLoadMagick", admit ? FALSE : TRUE); }

/// A page that is at most half as large as the one before is a preview or a level of a pyramid, and adds
/// nothing.
void refuse_more_pages(const Calls& calls, const std::string& path, VipsImage& first) {
  int pages = 1;
  if (vips_image_get_typeof(&first, VIPS_META_N_PAGES) != 0)
    vips_image_get_int(&first, VIPS_META_N_PAGES, &pages);
  Size before{first.Xsize, first.Ysize};
  for (int number = 1; number < pages; ++number) {
    const Ref<VipsSource> source = calls.own(vips_source_new_from_file(path.c_str()));
    const Picture page = calls.own(vips_image_new_from_source(source.get(), "", "page", number, nullptr));
    const Size size{page->Xsize, page->Ysize};
    const Size half = divide_up(before, {2, 2});
    if (size.width > half.width || size.height > half.height || size == before)
      calls.refuse(fmt::format("it has {} pages or frames; save the one that you want by itself", pages));
    before = size;
  }
}

Picture open_image(const Calls& calls, const std::string& path) {
  check_readable(path);
  std::string magic(2, '\0');
  std::ifstream(path, std::ios::binary).read(magic.data(), 2);
  admit_bmp(magic == "BM");

  // As a source, because libvips takes the end of a name like "a[1]" for options.
  const Ref<VipsSource> source = calls.own(vips_source_new_from_file(path.c_str()));
  Picture picture = calls.own(vips_image_new_from_source(source.get(), "", "access", VIPS_ACCESS_SEQUENTIAL,
                                                         "fail_on", VIPS_FAIL_ON_ERROR, nullptr));
  refuse_more_pages(calls, path, *picture);
  return picture;
}

FileTraits traits_of(const Calls& calls, VipsImage& image) {
  FileTraits traits{.interpretation = image.Type,
                    .pixels_per_mm = {image.Xres, image.Yres},
                    .stored_size = {image.Xsize, image.Ysize}};
  const SampleType types[] = {SampleType::unorm8, SampleType::unorm16, SampleType::float32};
  const SampleType* type = std::ranges::find(types, image.BandFmt, band_format);
  if (image.Coding != VIPS_CODING_NONE)
    calls.refuse("its pixels are packed as Lab or Radiance, which crosspass does not take");
  if (type == std::end(types)) {
    calls.refuse(fmt::format("its samples are {}; crosspass takes 8- and 16-bit integers and 32-bit floats",
                             describe_samples(image)));
  }
  traits.type = *type;

  using Names = std::vector<std::string>;
  traits.channels = image.Type == VIPS_INTERPRETATION_CMYK ? Names{"c", "m", "y", "k"}
                    : image.Bands < 3                      ? Names{"gray"}
                                                           : Names{"r", "g", "b"};
  if (image.Bands == std::ssize(traits.channels) + 1) traits.channels.emplace_back("a");
  if (image.Bands != std::ssize(traits.channels))
    calls.refuse(fmt::format("it has {} channels; crosspass takes grey, RGB or CMYK, with or without alpha",
                             image.Bands));

  const void* profile = nullptr;
  std::size_t bytes = 0;
  if (vips_image_get_typeof(&image, VIPS_META_ICC_NAME) != 0 &&
      vips_image_get_blob(&image, VIPS_META_ICC_NAME, &profile, &bytes) == 0) {
    traits.profile.assign(static_cast<const char*>(profile), bytes);
  }
  try {
    check_image_size({image.Xsize, image.Ysize});
  } catch (const Error& error) {
    calls.refuse(error.what());
  }
  return traits;
}

Picture wrap(const Calls& calls, ConstImageView pixels) {
  const auto [size, format] = pixels.shape;
  return calls.own(vips_image_new_from_memory(pixels.data, pixels.shape.bytes(), size.width, size.height,
                                              format.channels, band_format(format.type)));
}

Image read_plane(const Calls& calls, const Picture& whole, const FileTraits& traits, std::size_t index) {
  const int channels = channels_in_plane(traits, index);
  const PixelFormat format{traits.type, channels == 1 ? 1 : 4};
  Picture part = calls.apply(vips_extract_band, whole, static_cast<int>(4 * index), "n", channels);
  std::vector<double> filling(format.channels - channels, full_scale(format));
  if (!filling.empty())
    part = calls.apply(vips_bandjoin_const, part, filling.data(), static_cast<int>(filling.size()));

  Image plane({{part->Xsize, part->Ysize}, format});
  calls.check(vips_image_write(part.get(), wrap(calls, plane.view()).get()) == 0);
  return plane;
}

Picture assemble(const Calls& calls, const ImageFile& file) {
  Picture joined;
  for (std::size_t index = 0; index < file.planes.size(); ++index) {
    Picture part = calls.apply(vips_extract_band, wrap(calls, file.planes[index].view()), 0, "n",
                               channels_in_plane(file.traits, index));
    VipsImage* both = nullptr;
    if (joined) calls.check(vips_bandjoin2(joined.get(), part.get(), &both, nullptr) == 0);
    joined = joined ? Picture(both) : std::move(part);
  }
  const FileTraits& traits = file.traits;
  joined = calls.apply(vips_copy, joined, "interpretation", traits.interpretation, "xres",
                       traits.pixels_per_mm[0], "yres", traits.pixels_per_mm[1]);
  if (!traits.profile.empty())
    vips_image_set_blob_copy(joined.get(), VIPS_META_ICC_NAME, traits.profile.data(), traits.profile.size());
  return joined;
}

std::string suffix_of(const Calls& calls, const std::string& path) {
  const std::string suffix = lower_case(std::filesystem::path(path).extension().string());
  if (suffix.size() < 2 || suffix.contains('['))
    calls.refuse("its name needs an ending such as .png or .tif");
  return suffix;
}

struct Encoded {
  std::unique_ptr<void, decltype(&g_free)> data{nullptr, g_free};
  std::size_t bytes = 0;
};

Encoded encode(const Calls& calls, const Picture& picture, const std::string& suffix) {
  Encoded encoded;
  void* data = nullptr;
  // libvips would put a comment in the header, which PFM does not allow.
  const std::string saver = suffix == ".pfm" ? suffix + "[strip]" : suffix;
  calls.check(vips_image_write_to_buffer(picture.get(), saver.c_str(), &data, &encoded.bytes, nullptr) == 0);
  encoded.data.reset(data);
  return encoded;
}

/// A smooth image that uses every channel, and fractions where the type has them.
ImageFile specimen(const FileTraits& traits) {
  ImageFile file{traits};
  for (std::size_t index = 0; 4 * index < traits.channels.size(); ++index) {
    const PixelFormat format{traits.type, channels_in_plane(traits, index) == 1 ? 1 : 4};
    const ImageView plane = file.planes.emplace_back(Shape{{32, 32}, format}).view();
    for (int y = 0; y < 32; ++y) {
      for (int i = 0; i < samples_per_row(plane.shape); ++i) {
        const auto [x, channel] = std::div(i, format.channels);
        set_sample(plane, i, y,
                   full_scale(format) *
                       (0.1 + 0.15 * channel + 0.0051 * x + 0.0043 * (channel % 2 == 0 ? y : 31 - y)));
      }
    }
  }
  return file;
}

}  // namespace

int channels_in_plane(const FileTraits& traits, std::size_t plane) {
  return static_cast<int>(std::min<std::size_t>(traits.channels.size() - 4 * plane, 4));
}

FileTraits read_image_traits(const std::string& path) {
  const Calls calls("cannot read " + path);
  return traits_of(calls, *open_image(calls, path));
}

ImageFile read_image_file(const std::string& path) {
  const Calls calls("cannot read " + path);
  Picture picture = open_image(calls, path);
  ImageFile file{traits_of(calls, *picture)};
  // Decoding is a stream, which can be neither turned nor read twice.
  if (vips_image_get_orientation(picture.get()) != 1 || picture->Bands > 4) {
    picture = calls.apply(vips_autorot, calls.own(vips_image_copy_memory(picture.get())));
  }
  for (std::size_t index = 0; 4 * index < file.traits.channels.size(); ++index)
    file.planes.push_back(read_plane(calls, picture, file.traits, index));
  return file;
}

bool check_image_destination(const std::string& path, const FileTraits& traits) {
  // Savers convert whatever they cannot hold, and say nothing. So a specimen goes there and back first.
  const Calls calls("cannot write " + path);
  const std::string suffix = suffix_of(calls, path);
  const ImageFile original = specimen(traits);
  const Picture sent = assemble(calls, original);
  const Encoded encoded = encode(calls, sent, suffix);
  admit_bmp(suffix == ".bmp");
  const Ref<VipsSource> source = calls.own(vips_source_new_from_memory(encoded.data.get(), encoded.bytes));
  const Picture received = calls.own(vips_image_new_from_source(source.get(), "", nullptr));
  const bool cmyk_kept =
      (sent->Type == VIPS_INTERPRETATION_CMYK) == (received->Type == VIPS_INTERPRETATION_CMYK);
  if (received->BandFmt != sent->BandFmt)
    calls.refuse(fmt::format("{} would lose the depth of its {}; use .tif", suffix, describe_samples(*sent)));
  if (received->Bands != sent->Bands || !cmyk_kept) {
    calls.refuse(
        fmt::format("{} would not keep its channels ({}); use .tif", suffix, join(traits.channels, ", ")));
  }

  VipsImage* difference = nullptr;
  calls.check(vips_subtract(sent.get(), received.get(), &difference, nullptr) == 0);
  double largest = 0;
  calls.check(vips_max(calls.apply(vips_abs, Picture(difference)).get(), &largest, nullptr) == 0);
  if (largest > 0.1 * full_scale({traits.type}))
    calls.refuse(fmt::format("{} would not keep its values; use .png or .tif", suffix));
  return largest == 0;
}

void write_image_file(const std::string& path, const ImageFile& file) {
  const Calls calls("cannot write " + path);
  const Encoded encoded = encode(calls, assemble(calls, file), suffix_of(calls, path));
  write_file(path, {static_cast<const char*>(encoded.data.get()), encoded.bytes});
}

FileTraits traits_for(PixelFormat format) {
  const bool deep = format.type == SampleType::unorm16;
  if (format.channels == 1)
    return {format.type, {"gray"}, deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W};
  return {format.type, {"r", "g", "b", "a"}, deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB};
}

Image convert_image(ConstImageView image, PixelFormat format) {
  const auto [size, from] = image.shape;
  if (from == format) return Image(image);
  Image converted({size, format});
  const double scale = full_scale(format) / full_scale(from);
  for_row_bands(size.height, 8 * image.shape.bytes(), [&](int first, int last) {
    for (int y = first; y < last; ++y) {
      for (int i = 0; i < samples_per_row(converted.shape()); ++i) {
        const auto [x, channel] = std::div(i, format.channels);
        double value =
            channel == 3 && from.channels < 4
                ? full_scale(format)
                : scale * sample_at(image, x * from.channels + std::min(channel, from.channels - 1), y);
        if (!format.is_float())
          value = std::isnan(value) ? 0 : std::round(std::clamp(value, 0.0, full_scale(format)));
        set_sample(converted.view(), i, y, value);
      }
    }
  });
  return converted;
}

}  // namespace crosspass
