#pragma once

#include <string>
#include <string_view>

#include "crosspass/workload.hpp"

// The host's half of samples.*, source.* and target.*: what the built-in planners have in common.
namespace crosspass {

/// How a kernel reaches an image's pixels.
enum class Path {
  buffer,
  image,       ///< A CL image, or a GL image unit that shows the bare bits.
  texture,     ///< GL only: read through a sampler, and written as `image`.
  attachment,  ///< For a fragment pass's target.
};

/// The "access" tunable; none for a fragment pass. `stores_pixels` rules out GL buffers for pixels that
/// are smaller than a word.
std::vector<Tunable> access_tunables(const Target& target, bool stores_pixels);
Path path_of(const Target& target, const Settings& config);

/// The "group" tunable for kernels that have one invocation per pixel; none for a fragment pass.
std::vector<Tunable> pixel_group_tunables(const Target& target);

/// Those of the `wanted` groups that the device can run, or else its largest.
Tunable group_tunable(const Limits& limits, const std::vector<Size>& wanted);

/// For kernels whose groups loop over the image, so that their number is a choice.
Tunable fill_tunable(std::vector<std::string> values);
int groups_to_fill(const Target& target, const Settings& config);

/// Reads a "group" that must be a single row of invocations.
int row_group(const Settings& config);

std::vector<Tunable> operator+(std::vector<Tunable> a, const std::vector<Tunable>& b);

Resource make_resource(const std::string& name, Role role, const Shape& shape, Path path);

/// A plan that so far has only "input" and "output", in that order, both of the problem's shape.
Plan image_to_image_plan(const Target& target, Path path);

/// A scratch buffer that holds these words.
Resource constant_words(const std::string& name, std::span<const std::uint32_t> words);

Source builtin_source(const std::string& path);

/// Builds one pass from a kernel file of the target's language.
class PassBuilder {
 public:
  /// `format` decides whether the kernel's samples are floats.
  PassBuilder(Backend backend, std::string_view stem, PixelFormat format);

  PassBuilder& define(const std::string& name, std::string value);
  PassBuilder& define(const std::string& name, std::int64_t value) {
    return define(name, std::to_string(value));
  }
  PassBuilder& define(const Defines& defines);
  PassBuilder& uniform(const std::string& name, double value);
  PassBuilder& uniform(const std::string& name, Size size);
  PassBuilder& bind(Binding binding);
  PassBuilder& reads(const Resource& source, Path path);
  PassBuilder& writes(const Resource& target, Path path);
  PassBuilder& loops(std::int64_t iterations);
  PassBuilder& must_not_spill();

  [[nodiscard]] Pass dispatch(const std::string& name, Size group, Size grid, std::size_t shared_bytes = 0);
  /// A draw over `invocations`, or a dispatch in the config's groups.
  [[nodiscard]] Pass over(const std::string& name, Size invocations, const Settings& config);

 private:
  void describe(const std::string& side, const Resource& resource, Path path);

  Backend backend_;
  Kernel kernel_;
};

/// Enough rows for each group that about `groups_wanted` cover the image, in multiples of `step`.
int rows_per_strip(int height, int strips_across, int groups_wanted, int step);

/// Whether a kernel with one invocation to a thread, in wide vectors, is a good default.
bool suits_strips(const Target& target);

/// A reference for a workload with one input and one output.
decltype(Workload::reference) one_output(std::function<Expected(const Problem&, ConstImageView)> reference);

/// Throws `bad_input` unless it is one of `formats::inputs`.
void require_input_format(std::string_view workload, PixelFormat format);

}  // namespace crosspass
