// The `matrix` blur with its PTX instructions written out in OpenCL C, for Oclgrind and rusticl. PoCL 3.1
// gets this version, with barriers inside conditions, wrong.
#include "tests/support/devices.hpp"

namespace crosspass {
namespace {

/// A group stands for one warp, whose lanes show each other their operands.
constexpr const char* instructions = R"(
uint dot_bytes(uint a, uint b) {
  const uint4 products = convert_uint4(as_uchar4(a)) * convert_uint4(as_uchar4(b));
  return products.x + products.y + products.z + products.w;
}

uint4 multiply_add(local uint8* warp, uint4 a, uint b0, uint b1, uint4 c) {
  const int lane = get_local_id(0);
  warp[lane] = (uint8)(a, b0, b1, 0, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int t = 0; t < 4; ++t) {
    const uint8 rows = warp[lane / 4 * 4 + t];
    const uint8 even = warp[lane % 4 * 8 + t];
    const uint8 odd = warp[lane % 4 * 8 + 4 + t];
    c += (uint4)(dot_bytes(rows.s0, even.s4) + dot_bytes(rows.s2, even.s5),
                 dot_bytes(rows.s0, odd.s4) + dot_bytes(rows.s2, odd.s5),
                 dot_bytes(rows.s1, even.s4) + dot_bytes(rows.s3, even.s5),
                 dot_bytes(rows.s1, odd.s4) + dot_bytes(rows.s3, odd.s5));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return c;
}

uint pick_bytes(uint a, uint b, uint choice) {
  uint picked = 0;
  for (int i = 0; i < 4; ++i) {
    const uint byte = choice >> 4 * i & 7;
    picked |= ((byte < 4 ? a : b) >> 8 * (byte % 4) & 255) << 8 * i;
  }
  return picked;
}
)";

std::string without_ptx(std::string text) {
  const auto replace = [&](const std::string& old, const std::string& with) {
    EXPECT_THAT(text, HasSubstr(old));
    for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size())
      text.replace(at, old.size(), with);
  };
  const std::size_t first = text.find("FUNCTION uint4 multiply_add(");
  text.replace(first, text.find("// Byte n of each word.") - first, "INSTRUCTIONS\n");
  for (const std::string function : {"multiply_add(", "sum_rows(", "sum_columns("})
    replace(function, function + "warp, ");
  replace("(warp, const uint4 ", "(local uint8* warp, const uint4 ");
  replace("  uint4 across[PAIRS(CHUNKS_X)];", "local uint8 warp[32]; uint4 across[PAIRS(CHUNKS_X)];");
  replace("__asm__ volatile(\"prefetch", "// ");
  replace("INSTRUCTIONS", instructions);
  return text;
}

using EmulatedPtx = DeviceTest;

TEST_F(EmulatedPtx, TheMatrixBlurEqualsTheReference) {
  Workload blur = blur_workload();
  std::erase_if(blur.variants, [](const Variant& variant) { return variant.name != "matrix"; });
  blur.variants[0].plan = [plan = blur.variants[0].plan](Target target, const Settings& config) {
    target.limits.has_ptx_mma = true;
    Plan it = plan(target, config);
    Kernel& kernel = std::get<Dispatch>(it.passes[0].work).kernel;
    kernel.source.text = without_ptx(kernel.source.text);
    kernel.must_not_spill = false;
    return it;
  };
  const std::tuple<PixelFormat, const char*, const char*> cases[] = {{formats::rgba8, "5", "1"},
                                                                     {formats::r8, "35", "2"}};
  for (const auto& [format, taps, tiles] : cases) {
    for (const Size size : {Size{6, 37}, Size{117, 19}}) {
      const Lineup lineup = only(Backend::opencl, "matrix", {{"group", {"32"}}, {"tiles", {tiles}}});
      EXPECT_EQ(
          expect_right(blur, make_pattern(Pattern::noise, {size, format}), {{"taps", taps}}, lineup).size(),
          1);
    }
  }
}

}  // namespace
}  // namespace crosspass
