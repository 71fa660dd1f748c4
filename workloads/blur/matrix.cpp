#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "workloads/blur/variants.hpp"

namespace crosspass {
namespace {

constexpr int warp = 32;
constexpr int tile = 16;
// The kernel must not spill. When it does, NVIDIA's assembler (CUDA 13.0, driver 580) can overwrite half of a
// register pair that the next turn's `mma` still needs, and pixels come out wrong. These limits spare a
// compile that would be refused.
/// Larger groups leave a lane fewer than 255 registers.
constexpr int max_group = 256;
/// The most that a lane may hold of those 255; temporaries take the rest.
constexpr int max_registers = 145;

/// Appends the left operands of a product over `chunks` of 16 inputs, as PTX's m16n8k32 deals them to the
/// lanes. `offset(m, k)` is how far input k lies from output m.
template <class Offset>
void append_matrices(std::vector<std::uint32_t>& words, const Gaussian& gaussian, int chunks,
                     const Offset& offset) {
  for (int pair = 0; pair < divide_up(chunks, 2); ++pair) {
    for (int slot = 0; slot < warp * 4; ++slot) {
      const int lane = slot / 4;
      const int m = lane / 4 + 8 * (slot % 2);
      const int first_k = 32 * pair + 16 * (slot / 2 % 2) + 4 * (lane % 4);
      std::uint32_t& word = words.emplace_back();
      for (int byte = 0; byte < 4; ++byte) {
        const int distance = std::abs(offset(m, first_k + byte));
        if (distance <= gaussian.radius())
          word |= static_cast<std::uint32_t>(gaussian.weights[distance]) << 8 * byte;
      }
    }
  }
}

Plan plan_matrix(const Target& target, const Settings& config) {
  const auto [size, format] = target.problem.shape;
  const Gaussian gaussian = gaussian_for(target.problem);
  const int radius = gaussian.radius();
  if (!target.limits.has_ptx_mma) unsupported("'matrix' needs 8-bit matrix instructions through PTX");
  if (format.sample_bytes() != 1) unsupported("'matrix' takes 8-bit samples only");
  if (std::ranges::max(gaussian.weights) > 255) unsupported("'matrix' needs weights that fit in a byte");
  const int group = row_group(config);
  if (group % warp != 0) unsupported("'matrix' needs whole warps of {} invocations", warp);
  if (group > max_group) unsupported("'matrix' has too few registers in groups past {}", max_group);

  const int margin = round_up(radius, 4);
  const int chunks_x = divide_up(tile + margin + radius, tile);
  const int chunks_y = divide_up(tile + 2 * radius, tile);
  const int tiles = config.integer("tiles", 1, 4);
  // Row sums, loaded pixels, the two matrices, and where each tile goes.
  const int registers = format.channels * (4 * tiles * chunks_y + 2 * (tiles + chunks_x - 1)) +
                        4 * (divide_up(chunks_x, 2) + divide_up(chunks_y, 2)) + tiles;
  if (registers > max_registers)
    unsupported("'matrix' has too few registers for {} taps with tiles={}", 2 * radius + 1, tiles);

  std::vector<std::uint32_t> matrices;
  // Outputs are ordered so that a lane ends up with four neighbouring pixels.
  append_matrices(matrices, gaussian, chunks_x,
                  [&](int m, int k) { return k - margin - (m % 8 / 2 * 4 + m / 8 * 2 + m % 2); });
  // Inputs are in the order in which the first product leaves its rows.
  append_matrices(matrices, gaussian, chunks_y, [&](int m, int k) {
    return k / 16 * 16 + k % 4 / 2 * 8 + k % 16 / 4 * 2 + k % 2 - radius - m;
  });

  const int across = divide_up(size.width, group / warp * tiles * tile);
  const int groups_wanted = groups_to_fill(target, config);
  const int strip_rows = rows_per_strip(size.height, across, groups_wanted, tile);

  Plan plan = image_to_image_plan(target, Path::buffer);
  plan.resources.push_back(constant_words("matrices", matrices));
  plan.passes.push_back(blur_pass(target, "blur_matrix", gaussian)
                            .reads(plan.resources[0], Path::buffer)
                            .writes(plan.resources[1], Path::buffer)
                            .bind({"Matrices", "matrices"})
                            .define("RADIUS", radius)
                            .define("MARGIN", margin)
                            .define("CHUNKS_X", chunks_x)
                            .define("CHUNKS_Y", chunks_y)
                            .define("TILES", tiles)
                            .define("AHEAD", config.integer("ahead", 0, 8))
                            .uniform("strip_rows", strip_rows)
                            .must_not_spill()
                            .dispatch("blur", {group, 1}, {across, divide_up(size.height, strip_rows)}));
  return plan;
}

std::vector<Tunable> matrix_tunables(const Target& target) {
  using Values = std::vector<std::string>;
  const auto [size, format] = target.problem.shape;
  const bool grey = format.channels == 1;
  // Wider warps reload less of their halos, but are fewer and take more registers.
  const bool small = size.area() < 100'000L * target.limits.compute_units;
  const bool narrow = small || gaussian_for(target.problem).radius() > 8;
  return {group_tunable(target.limits, {{64, 1}, {128, 1}}),
          {"tiles", "16-pixel tiles side by side in a warp",
           grey     ? Values{"2", "4"}
           : narrow ? Values{"1", "2"}
                    : Values{"2", "1"}},
          {"ahead", "steps of 16 rows that are prefetched", grey ? Values{"0", "1"} : Values{"1", "0"}},
          fill_tunable(small  ? Values{"1024", "2048", "4096", "8192"}
                       : grey ? Values{"4096", "2048", "8192", "1024"}
                              : Values{"2048", "4096", "1024", "8192"})};
}

}  // namespace

Variant blur_matrix_variant() {
  return {
      .name = "matrix",
      .summary = "both passes as integer matrix products on tensor cores, where the device has them",
      .backends = {Backend::opencl},
      .tunables = matrix_tunables,
      .plan = plan_matrix,
      .suits =
          [](const Target& target) { return target.limits.has_ptx_mma && target.held_as != Storage::image; },
  };
}

}  // namespace crosspass
