#pragma once

#include <memory>
#include <string>
#include <vector>

#include "crosspass/image.hpp"

// Image files, through libvips. Sample values pass through as they are.
namespace crosspass {

/// All that a file says of its pixels, and that an output made from it keeps.
struct FileTraits {
  SampleType type = SampleType::unorm8;
  std::vector<std::string> channels;  ///< "gray"; "r", "g", "b"; or "c", "m", "y", "k"; then "a".
  int interpretation = 0;             ///< libvips's.
  std::string profile;
  double pixels_per_mm[2] = {1, 1};
  Size stored_size;  ///< Before it is turned upright.
};

struct ImageFile {
  FileTraits traits;
  /// Upright. A plane has one channel or four, and is filled up with opaque ones. CMYK with alpha takes two.
  std::vector<Image> planes;
};

/// How many of the file's channels lie in a plane.
int channels_in_plane(const FileTraits& traits, std::size_t plane);

/// These throw `bad_input`, naming the file and the cause.
ImageFile read_image_file(const std::string& path);
FileTraits read_image_traits(const std::string& path);

/// Refuses a file type that would lose depth or channels. Returns whether it keeps exact values.
bool check_image_destination(const std::string& path, const FileTraits& traits);
void write_image_file(const std::string& path, const ImageFile& file);

/// The traits of a plain file that holds such an image.
FileTraits traits_for(PixelFormat format);

/// Scales samples to another format's full range. Channels are dropped, or repeated from a grey one.
Image convert_image(ConstImageView image, PixelFormat format);

}  // namespace crosspass
