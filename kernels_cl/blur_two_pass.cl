// The plain separable blur: along rows, then along columns, one pixel to an invocation. Every tap is a
// load, so it is bound by the caches. The others are measured against it.
#include "samples.cl"
#include "source.cl"
#include "target.cl"
#include "blur_arithmetic.cl"
#include "blur_pass.cl"

#define ALONG(v) (SECOND_PASS ? (v).y : (v).x)

FUNCTION Pixel blur_at(SOURCE_PARAMETER, WEIGHTS_PARAMETER, int2 p, bool inside) {
  Sum sums[4] = {(Sum)0, (Sum)0, (Sum)0, (Sum)0};
  for (int d = -radius; d <= radius; ++d) {
    const int at = inside ? ALONG(p) + d : border(ALONG(p) + d, ALONG(source_size));
    const Pixel pixel = load_pixel(SOURCE, SECOND_PASS ? (int2)(p.x, at) : (int2)(at, p.y));
#pragma unroll
    for (int c = 0; c < SOURCE_CHANNELS; ++c) sums[c] += TERM(COMPONENT(pixel, c)) * WEIGHT_AT(d);
  }
  return FINISH_PIXEL(sums);
}

KERNEL blur_two_pass(SOURCE_PARAMETER, TARGET_PARAMETER, WEIGHTS_PARAMETER) {
  const int2 p = position();
  if (p.x >= target_size.x || p.y >= target_size.y) return;

  // Most pixels are far from any border, and get a loop without one.
  const bool inside = ALONG(p) >= radius && ALONG(p) + radius < ALONG(source_size);
  store_pixel(
      TARGET, p,
      inside ? blur_at(SOURCE, Weights, radius, p, true) : blur_at(SOURCE, Weights, radius, p, false));
}
