#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "workloads/block_sum/blocks.hpp"
#include "workloads/kernel_kit.hpp"

namespace crosspass {
namespace {

/// For the chain that follows a pass over large cells.
constexpr int finishing_step = 8;

/// Adds passes that each sum cells of the level before, until a cell is a whole block.
class Levels {
 public:
  Levels(const Target& target, const Settings& config)
      : target_(target),
        format_(target.problem.shape.format),
        path_(path_of(target, config)),
        cells_(target.problem.shape.size),
        // A block that is larger than the image sums the same pixels as one that just covers it.
        span_(std::min(block_of(target.problem), std::max(cells_.width, cells_.height))),
        plan_{{make_resource("input", Role::input, target.problem.shape, path_)}} {}

  [[nodiscard]] int span() const { return span_; }

  /// One group for each cell.
  void add_group_pass(int cell_side, int group, int loads) {
    const std::int64_t quads =
        std::int64_t{divide_up(std::min(cell_side, cells_.width) * format_.pixel_bytes(), 16) + 1} *
        std::min(cell_side, cells_.height);
    const std::int64_t turns = divide_up(quads, std::int64_t{group} * loads);
    const int fold = static_cast<int>(std::bit_ceil(static_cast<unsigned>(group)) / 2);
    if (format_.is_float() &&
        turns + 8L * loads > max_float_additions(span_) - (cell_side < span_ ? span_ : 0) - 10) {
      unsupported("a group of {} would add too many floats in a row for a cell of {}", group, cell_side);
    }
    PassBuilder pass = next_level("block_sum_groups", cell_side, !format_.is_float());
    pass.define("LOADS", loads).define("FOLD", fold).loops(turns * (19 * loads + 5) + 64);
    plan_.passes.push_back(
        pass.dispatch("sum in groups", {group, 1}, cells_,
                      std::size_t{format_.is_float() ? 4U : 8U} * format_.channels * group));
  }

  /// One group, of one invocation, for each strip of cells.
  void add_strip_pass() {
    // 256 x 256 samples of 16 bits add up to less than 2^32, and the line stays in the first cache.
    const int cell_side = std::min(span_, 256);
    constexpr int line_samples = 4096;
    PassBuilder pass = next_level("block_sum_strips", cell_side, !format_.is_float());
    const int cell_samples = cell_side * format_.channels;
    const int strip_cells =
        std::min(line_samples / cell_samples,
                 rows_per_strip(cells_.width, cells_.height, 8 * target_.limits.compute_units, 1));
    pass.define("SPAN", line_samples)
        .uniform("strip_cells", strip_cells)
        .loops((cell_side + 1) * (strip_cells * cell_samples / 16 + 18) + strip_cells * (cell_side + 8));
    plan_.passes.push_back(
        pass.dispatch("sum in strips", {1, 1}, {divide_up(cells_.width, strip_cells), cells_.height}));
  }

  /// One invocation for each cell.
  Plan finish_with_chain(int step, const Settings& config) {
    while (span_ > 1 || plan_.passes.empty()) {
      // The first pass's sums fit in 32 bits, so one invocation can take all of a cell's channels.
      const bool wide = !format_.is_float() && (!plan_.passes.empty() || span_ <= step);
      PassBuilder pass = next_level("block_sum_chain", step, wide);
      plan_.passes.push_back(pass.over(fmt::format("sum to {}", to_string(cells_)),
                                       plan_.resources.back().layout.shape.size, config));
    }
    plan_.resources.back().role = Role::output;
    return std::move(plan_);
  }

 private:
  PassBuilder next_level(std::string_view stem, int cell_side, bool wide) {
    const int next_span = divide_up(span_, cell_side);
    const auto shrink = [&](int length) {
      return length / span_ * next_span + divide_up(length % span_, cell_side);
    };
    cells_ = {shrink(cells_.width), shrink(cells_.height)};
    const Shape shape = wide || format_.is_float() ? sums_shape(cells_, format_)
                                                   : Shape{cells_, {SampleType::uint32, format_.channels}};
    const Resource source = plan_.resources.back();
    plan_.resources.push_back(
        make_resource(fmt::format("level {}", plan_.resources.size()), Role::scratch, shape, path_));

    PassBuilder pass(target_.backend, stem, format_);
    pass.reads(source, path_)
        .writes(plan_.resources.back(), target_.backend == Backend::gl_fragment ? Path::attachment : path_)
        .define("CHANNELS", format_.channels)
        .define("WIDE_SOURCE", std::exchange(wide_, wide))
        .define("WIDE_TARGET", wide)
        .uniform("cell_side", cell_side)
        .uniform("source_span", std::exchange(span_, next_span))
        .uniform("target_span", next_span);
    return pass;
  }

  const Target& target_;
  PixelFormat format_;
  Path path_;
  Size cells_;
  int span_;  ///< A block's side at the latest level.
  bool wide_ = false;
  Plan plan_;
};

Plan plan_groups(const Target& target, const Settings& config) {
  Levels levels(target, config);
  const int group = row_group(config);
  levels.add_group_pass(config.has("cell") ? config.integer("cell", 2, max_image_side) : levels.span(), group,
                        config.integer("loads", 1, 8));
  return levels.finish_with_chain(finishing_step, {{"group", std::to_string(std::min(group, 32))}});
}

Plan plan_block_strips(const Target& target, const Settings& /*config*/) {
  if (!target.limits.is_cpu) unsupported("'strips' is for CPUs");
  Levels levels(target, {{"access", "buffer"}});
  levels.add_strip_pass();
  return levels.finish_with_chain(finishing_step, {{"group", "1"}});
}

std::vector<Tunable> group_tunables(const Target& target) {
  const std::vector<Size> on_gpu{{256, 1}, {512, 1}, {128, 1}, {1024, 1}, {64, 1}};
  const std::vector<Size> on_cpu{{16, 1}, {64, 1}, {256, 1}};
  return access_tunables(target, false) +
         std::vector<Tunable>{group_tunable(target.limits, target.limits.is_cpu ? on_cpu : on_gpu),
                              {"loads", "16-byte loads in flight", {"4", "2", "8"}}};
}

std::vector<Variant> block_sum_variants() {
  constexpr int least_worth_a_group = 32;
  constexpr int most_for_one_group = 256;
  return {
      {.name = "strips",
       .summary = "for CPUs: a strip of blocks to each thread, in wide vectors",
       .backends = {Backend::opencl},
       .plan = plan_block_strips,
       .suits = suits_strips},
      {.name = "single-pass",
       .summary = "one group for each block",
       .backends = {Backend::opencl, Backend::gl_compute},
       .tunables = group_tunables,
       .plan = plan_groups,
       .suits =
           [](const Target& target) {
             return block_of(target.problem) >= least_worth_a_group &&
                    block_of(target.problem) <= most_for_one_group;
           }},
      {.name = "tiled",
       .summary = "one group for each cell of a block, then a short chain",
       .backends = {Backend::opencl, Backend::gl_compute},
       .tunables =
           [](const Target& target) {
             return group_tunables(target) +
                    std::vector<Tunable>{{"cell", "side of a cell", {"256", "128", "64"}}};
           },
       .plan = plan_groups,
       .suits = [](const Target& target) { return block_of(target.problem) > most_for_one_group; }},
      {.name = "chain",
       .summary = "a chain of passes, each of which sums step x step",
       .backends = {Backend::opencl, Backend::gl_compute, Backend::gl_fragment},
       .tunables =
           [](const Target& target) {
             return pixel_group_tunables(target) + access_tunables(target, false) +
                    std::vector<Tunable>{{"step",
                                          "how much each pass shrinks a side, from 2 to 32",
                                          {"4", "8", "16", "2", "32"}}};
           },
       .plan =
           [](const Target& target, const Settings& config) {
             return Levels(target, config).finish_with_chain(config.integer("step", 2, 32), config);
           }},
  };
}

}  // namespace

Workload block_sum_workload() {
  return {
      .name = "block-sum",
      .summary = "each channel's sum over square blocks; integers are exact to 64 bits",
      .parameters = {{"block",
                      "side of a block in pixels (default 256); edge blocks sum the pixels that exist"}},
      .variants = block_sum_variants(),
      .complete =
          [](PixelFormat format, const Settings& given) {
            require_input_format("block-sum", format);
            return Settings{{"block", std::to_string(given.has("block") ? block_of({{}, given}) : 256)}};
          },
      .outputs =
          [](const Problem& problem) {
            const int block = block_of(problem);
            return std::vector{
                sums_shape(divide_up(problem.shape.size, {block, block}), problem.shape.format)};
          },
      .reference = one_output(block_sum_reference),
      .describe_position =
          [](const Problem& problem, int index, int y) {
            const PixelFormat format = problem.shape.format;
            const auto [x, channel] = std::div(format.is_float() ? index : index / 2, format.channels);
            const std::string_view word = format.is_float() ? ""
                                          : index % 2 == 0  ? " (low word)"
                                                            : " (high word)";
            return fmt::format("block ({}, {}), channel {}{}", x, y, channel, word);
          },
  };
}

}  // namespace crosspass
