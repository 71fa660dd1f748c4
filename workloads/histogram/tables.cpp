// The histograms that count into a table of their own first: "shared-table" and "strips".
#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/samples.hpp"
#include "workloads/histogram/variants.hpp"

namespace crosspass {
namespace {

constexpr int banks = 32;

/// In how many orders the lanes take a pixel's channels. Only a pixel in one word turns cheaply.
int turns_for(PixelFormat format) { return format == formats::rgba8 ? 4 : 1; }

int table_counts_for(const Binning& binning) {
  return binning.covers_whole_range() ? binning.bins * binning.format.channels : binning.counts();
}

/// See histogram_shared_table.*. A ticket is worth more than any total, and a ticket from each group must
/// fit in 32 bits. A worth of 0 means that it cannot be done.
struct Tickets {
  std::int64_t worth = 0;
  int low_bits = 0;
};

Tickets tickets_for(std::int64_t groups, std::int64_t pixels) {
  if (groups * (pixels + 1) <= UINT32_MAX) return {pixels + 1};
  constexpr int low_bits = 10;
  const std::int64_t worth = std::max(groups << low_bits, (pixels >> low_bits) + 1);
  return groups <= UINT32_MAX / worth ? Tickets{worth, low_bits} : Tickets();
}

Plan plan_shared_table(const Target& target, const Settings& config) {
  const Shape& shape = target.problem.shape;
  const Binning binning = binning_for(target.problem);
  const Path path = path_of(target, config);
  const int group = row_group(config);
  const int copies = config.integer("copies", 1, banks);
  if (!std::has_single_bit(static_cast<unsigned>(copies)))
    bad_input("copies must be a power of two, not {}", copies);
  const int loads = config.integer("loads", 1, 16);
  const int table_counts = table_counts_for(binning);
  const int result_counts = static_cast<int>(binning.result_shape().size.area());

  const auto quads = static_cast<std::int64_t>(divide_up(shape.row_bytes(), 16)) * shape.size.height;
  const std::int64_t needed = divide_up(quads, std::int64_t{group} * loads);
  const std::int64_t fixed_iterations = std::int64_t{divide_up(result_counts, group)} * (2 * copies + 2) +
                                        17L * divide_up(shape.size.height, group);
  const int turn_iterations = 1 + 19 * loads;
  std::int64_t groups = std::min<std::int64_t>(needed, groups_to_fill(target, config));
  if (const std::int64_t spare = target.limits.loop_iterations - fixed_iterations; spare >= turn_iterations) {
    groups = std::max(groups, divide_up(needed, spare / turn_iterations));
  }

  const Tickets tickets =
      config.integer("launches", 1, 2) == 1 ? tickets_for(groups, shape.size.area()) : Tickets();

  Plan plan = histogram_plan(target, path);
  plan.resources.push_back(constant_words("totals", std::vector<std::uint32_t>(2 * result_counts)));
  if (tickets.worth == 0) plan.passes.push_back(clear_counts(target));
  plan.passes.push_back(histogram_pass(target, "histogram_shared_table", plan, path)
                            .bind({"Counts", "counts", Access::storage, Use::read_write})
                            .bind({"Totals", "totals", Access::storage, Use::read_write})
                            .define("TURNS", turns_for(shape.format))
                            .define("COPIES", copies)
                            .define("LOADS", loads)
                            .define("TABLE_COUNTS", table_counts)
                            .define("RESULT_COUNTS", result_counts)
                            .uniform("ticket", static_cast<double>(tickets.worth))
                            .uniform("low_bits", tickets.low_bits)
                            .loops(fixed_iterations + divide_up(needed, groups) * turn_iterations)
                            .dispatch("count", {group, 1}, {static_cast<int>(groups), 1},
                                      sizeof(std::uint32_t) * table_counts * copies));
  return plan;
}

std::vector<Tunable> shared_table_tunables(const Target& target) {
  // As many copies as fit. Fewer can be faster on the contents that are tuned on, and far slower on others.
  // Banks mean nothing to a CPU, where every copy costs clearing and adding up.
  const std::size_t copy_bytes = sizeof(std::uint32_t) * table_counts_for(binning_for(target.problem));
  int copies = target.limits.is_cpu ? 1 : banks / turns_for(target.problem.shape.format);
  while (copies > 1 && copies * copy_bytes > target.limits.shared_bytes) copies /= 2;
  const std::vector<Size> on_gpu{{1024, 1}, {512, 1}, {256, 1}};
  const std::vector<Size> on_cpu{{64, 1}, {16, 1}, {256, 1}};
  return access_tunables(target, false) +
         std::vector<Tunable>{group_tunable(target.limits, target.limits.is_cpu ? on_cpu : on_gpu),
                              {"copies", "of each count in the table", {std::to_string(copies)}},
                              {"loads", "16-byte loads in flight", {"4", "2", "8"}},
                              fill_tunable({"1024", "2048", "512"}),
                              {"launches", "1 needs no clear", {"1", "2"}}};
}

Plan plan_histogram_strips(const Target& target, const Settings& config) {
  if (!target.limits.is_cpu) unsupported("'strips' is for CPUs");
  const Shape& shape = target.problem.shape;
  const Binning binning = binning_for(target.problem);
  const int ways = config.integer("ways", 1, 16);
  if (16 % ways != 0 || (ways > 1 && ways < shape.format.channels))
    unsupported("ways must be 1, or divide 16 and be at least the channels");

  const int groups_in_strip = ways == 1 ? shape.format.channels : 1;
  const int strip_rows =
      rows_per_strip(shape.size.height, groups_in_strip, 8 * target.limits.compute_units, 1);
  Plan plan = histogram_plan(target, Path::buffer);
  plan.passes.push_back(clear_counts(target));
  plan.passes.push_back(histogram_pass(target, "histogram_strips", plan, Path::buffer)
                            .bind({"Counts", "counts", Access::storage, Use::read_write})
                            .define("WAYS", ways)
                            .uniform("strip_rows", strip_rows)
                            .loops(std::int64_t{strip_rows} * (samples_per_row(shape) / 16 + 17) +
                                   3L * ways * (binning.bins + 1))
                            .dispatch("count", {1, 1},
                                      {divide_up(shape.size.height, strip_rows), groups_in_strip},
                                      sizeof(std::uint32_t) * ways * (binning.bins + 1)));
  return plan;
}

}  // namespace

Variant histogram_shared_table_variant() {
  return {
      .name = "shared-table",
      .summary = "a table in shared memory for each group, laid out so that no banks conflict",
      .backends = {Backend::opencl, Backend::gl_compute},
      .tunables = shared_table_tunables,
      .plan = plan_shared_table,
  };
}

Variant histogram_strips_variant() {
  return {
      .name = "strips",
      .summary = "for CPUs: a strip of rows and a private table to each thread",
      .backends = {Backend::opencl},
      .tunables =
          [](const Target&) {
            return std::vector<Tunable>{{"ways", "tables that samples take in turn", {"8", "16", "4", "1"}}};
          },
      .plan = plan_histogram_strips,
      .suits = suits_strips,
  };
}

}  // namespace crosspass
