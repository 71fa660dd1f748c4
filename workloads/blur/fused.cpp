#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "workloads/blur/variants.hpp"

namespace crosspass {
namespace {

/// Past this, an invocation's column no longer fits in registers.
constexpr int max_radius = 32;

Plan plan_fused(const Target& target, const Settings& config) {
  const Shape& shape = target.problem.shape;
  const Gaussian gaussian = gaussian_for(target.problem);
  if (gaussian.radius() > max_radius) unsupported("'fused' takes at most {} taps", 2 * max_radius + 1);

  const int group = row_group(config);
  const int rows = config.integer("rows", 1, 32);
  const int run = config.integer("run", 4, 32);
  if (run % 4 != 0) bad_input("run must be a multiple of 4, not {}", run);
  const int halo = divide_up(gaussian.radius() * shape.format.pixel_bytes(), 4);
  const int tile_words = (group - 2 * halo) / run * run;
  if (tile_words < run) unsupported("a group of {} leaves no run between halos of {} words", group, halo);

  const Path path = path_of(target, config);
  const int across = divide_up(static_cast<int>(divide_up(shape.row_bytes(), 4)), tile_words);
  const int groups_wanted = groups_to_fill(target, config);
  const int lanes = 4 / shape.format.sample_bytes();
  const int step_iterations =
      rows * (gaussian.radius() + 8) + divide_up(rows, run) * (run + 2 * halo) * lanes * (run * lanes + 2);
  int strip_rows = rows_per_strip(shape.size.height, across, groups_wanted, rows);
  if (target.limits.loop_iterations != 0) {
    strip_rows =
        std::min(strip_rows, rows * std::max(1, target.limits.loop_iterations / step_iterations - 1));
  }

  Plan plan = image_to_image_plan(target, path);
  const std::size_t tile_bytes = std::size_t{lanes == 1 ? 4U : 8U} * rows * (group + group / run);
  plan.passes.push_back(
      blur_pass(target, "blur_fused", gaussian)
          .reads(plan.resources[0], path)
          .writes(plan.resources[1], path)
          .define(compiled_weights(gaussian, shape.format))
          .define("HALO", halo)
          .define("ROWS", rows)
          .define("RUN", run)
          .uniform("strip_rows", strip_rows)
          .uniform("group_size", group)
          .loops(std::int64_t{step_iterations} * (strip_rows / rows + 1))
          .dispatch("blur", {group, 1}, {across, divide_up(shape.size.height, strip_rows)}, tile_bytes));
  return plan;
}

using Values = std::vector<std::string>;

Values rows_for(const Target& target, int halo) {
  const bool of_bytes = target.problem.shape.format.sample_bytes() == 1;
  if (target.limits.is_cpu) return {"8", "16", "9", "4"};
  // GL gives a compute unit less shared memory than CL does, so it keeps to smaller tiles.
  if (target.backend == Backend::opencl)
    return of_bytes ? Values{"16", "9", "8", "4"} : Values{"10", "8", "12", "4"};
  // With such halos a group of 128 has 14 runs to a row, so 9 rows keep nearly all of it busy. An image
  // gains more from rows in pairs.
  return of_bytes && halo > 4 && halo <= 8 && target.held_as != Storage::image ? Values{"9", "8", "16", "4"}
                                                                               : Values{"8", "9", "16", "4"};
}

std::vector<Tunable> fused_tunables(const Target& target) {
  const PixelFormat format = target.problem.shape.format;
  const int halo = gaussian_for(target.problem).radius() * format.pixel_bytes() / 4;
  std::vector<Size> groups{{128, 1}, {256, 1}, {512, 1}};
  // Halos should take at most a quarter of a group, and of 8-bit samples, which cost less to load, an eighth.
  const int least_group = (format.sample_bytes() == 1 ? 16 : 8) * halo;
  std::ranges::stable_partition(groups, [&](Size group) { return group.width >= least_group; });
  // With few taps, an image's stores take most of the time, and those of shorter runs lie closer together.
  const bool is_bound_by_stores = target.held_as == Storage::image && halo <= 4;
  const Values runs = target.limits.is_cpu || is_bound_by_stores ? Values{"4", "8"}
                      : format.sample_bytes() == 4               ? Values{"16", "32", "8"}
                                                                 : Values{"8", "4"};
  return access_tunables(target, false) +
         std::vector<Tunable>{
             group_tunable(target.limits, groups),
             {"rows", "rows in a tile", rows_for(target, halo)},
             {"run", "words of output for each invocation", runs},
             fill_tunable(target.limits.is_cpu ? Values{"2048"} : Values{"4096", "8192", "2048", "16384"})};
}

/// In an image, each of its words costs at least one whole access to a pixel. So `runs` is faster there
/// unless a pixel is at most two words, and the halo is narrow.
bool fused_suits(const Target& target) {
  if (target.limits.is_cpu) return false;
  const int bytes = target.problem.shape.format.pixel_bytes();
  return target.held_as != Storage::image ||
         (bytes <= 8 && gaussian_for(target.problem).radius() * std::max(bytes, 4) <= 64);
}

}  // namespace

Variant blur_fused_variant() {
  return {
      .name = "fused",
      .summary = "one pass: columns in registers, then rows from a shared tile",
      .backends = {Backend::opencl, Backend::gl_compute},
      .tunables = fused_tunables,
      .plan = plan_fused,
      .suits = fused_suits,
  };
}

}  // namespace crosspass
