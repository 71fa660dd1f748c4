// Workload x variant x backend x format x awkward sizes, against the reference.
#include <algorithm>

#include "tests/support/devices.hpp"

namespace crosspass {
namespace {

using Cell = std::tuple<std::string, PixelFormat, Backend>;

class Matrix : public DeviceTest, public testing::WithParamInterface<Cell> {};

TEST_P(Matrix, EveryVariantEqualsTheReference) {
  const auto& [name, format, backend] = GetParam();
  const Workload workload = built_in_workload(name);
  // Compiling is the cost, so one small kernel serves all sizes.
  const std::map<std::string, Settings> parameters{
      {"blur", {{"taps", "7"}, {"sigma", "2"}}}, {"histogram", {}}, {"block-sum", {{"block", "37"}}}};
  Lineup lineup = every_variant();
  lineup.backends = {backend};
  lineup.approximate = format == formats::rgba8 || format == formats::r16f;
  if (device(backend).info().limits.is_cpu)
    lineup.tunables = {{"rows", {"4"}}, {"run", {"4"}}, {"cell", {"16"}}};

  std::map<std::string, int> passes;
  for (const Size size :
       {Size{1, 1}, {1, 37}, {37, 1}, {3, 3}, {16, 16}, {65, 33}, {641, 479}, {4099, 3}, {2, 1031}}) {
    for (const Result& row :
         expect_right(workload, make_pattern(Pattern::noise, {size, format}), parameters.at(name), lineup))
      ++passes[row.variant];
  }

  // Only these may decline, so a variant cannot pass by running nothing.
  const Limits& limits = device(backend).info().limits;
  for (const Variant& variant : workload.variants) {
    const bool declines = !has_backend(variant, backend) || (variant.name == "strips" && !limits.is_cpu) ||
                          (variant.name == "matrix" && (!limits.has_ptx_mma || format.sample_bytes() != 1));
    if (!declines && !variant.approximate) {
      EXPECT_GE(passes[variant.name], variant.name == "strips" ? 5 : 9) << variant.name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, Matrix,
                         testing::Combine(testing::Values("blur", "histogram", "block-sum"),
                                          testing::ValuesIn(formats::inputs),
                                          testing::ValuesIn(all_backends)),
                         [](const testing::TestParamInfo<Cell>& cell) {
                           return test_name(std::get<0>(cell.param) + "_" +
                                            to_string(std::get<1>(cell.param)) + "_" +
                                            to_string(std::get<2>(cell.param)));
                         });

}  // namespace
}  // namespace crosspass
