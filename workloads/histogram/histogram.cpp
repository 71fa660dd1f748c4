#include <fmt/core.h>

#include <bit>

#include "core/arithmetic.hpp"
#include "workloads/histogram/variants.hpp"

namespace crosspass {

Plan histogram_plan(const Target& target, Path path) {
  const Storage storage = target.backend == Backend::gl_fragment ? Storage::image : Storage::buffer;
  return {{make_resource("input", Role::input, target.problem.shape, path),
           {"counts", Role::output, {storage, binning_for(target.problem).result_shape()}}}};
}

Pass clear_counts(const Target& target) {
  if (target.backend == Backend::gl_fragment || target.limits.is_cpu) return {"clear", Clear{"counts"}};
  const auto count = static_cast<int>(binning_for(target.problem).result_shape().size.area());
  const int group = std::min(256, target.limits.group_invocations);
  return PassBuilder(target.backend, "clear", formats::r32ui)
      .bind({"Words", "counts", Access::storage, Use::write})
      .uniform("count", count)
      .dispatch("clear", {group, 1}, {divide_up(count, group), 1});
}

PassBuilder histogram_pass(const Target& target, std::string_view stem, const Plan& plan, Path path) {
  const Binning binning = binning_for(target.problem);
  // Floats go in as their bits, so that no compiler's parsing can move a bin's edge.
  const auto literal = [&](double value) {
    return fmt::format("{}u", binning.format.is_float()
                                  ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                  : static_cast<std::uint32_t>(value));
  };
  const Size result = binning.result_shape().size;
  PassBuilder pass(target.backend, stem, binning.format);
  pass.reads(plan.resources[0], path)
      .define("BINS", fmt::format("{}u", binning.bins))
      .define("LOW", literal(binning.low))
      .define("HIGH", literal(binning.high))
      .define("SCALE", literal(binning.scale()))
      .define("WHOLE_RANGE", binning.covers_whole_range())
      .define("RESULT_WIDTH", result.width)
      .define("RESULT_HEIGHT", result.height);
  return pass;
}

Workload histogram_workload() {
  return {
      .name = "histogram",
      .summary = "exact counts for each channel",
      .parameters = {{"bins", "from 1 to 65536 (default 256)"},
                     {"range",
                      "LO:HI, with HI left out for integers (default: the format's whole range, or 0:1)"}},
      .variants = {histogram_strips_variant(), histogram_shared_table_variant(),
                   histogram_global_atomics_variant(), histogram_image_atomics_variant(),
                   histogram_scatter_variant()},
      .complete = complete_histogram_parameters,
      .outputs = [](const Problem& problem) { return std::vector{binning_for(problem).result_shape()}; },
      .reference = one_output(histogram_reference),
      .describe_position =
          [](const Problem& problem, int index, int y) {
            const Binning binning = binning_for(problem);
            const auto [bin, channel] =
                std::div(y * binning.result_shape().size.width + index, binning.format.channels);
            return bin < binning.bins ? fmt::format("bin {}, channel {}", bin, channel)
                                      : fmt::format("the count outside the range, channel {}", channel);
          },
  };
}

}  // namespace crosspass
