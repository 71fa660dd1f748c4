// The plain separable blur: along rows, then along columns, one pixel to an invocation. Every tap is a
// load, so it is bound by the caches. The others are measured against it.
#include "samples.cl"
#include "source.cl"
#include "target.cl"
#include "blur_arithmetic.cl"
#include "blur_pass.cl"

KERNEL blur_two_pass(SOURCE_PARAMETER, TARGET_PARAMETER, constant Sample* Weights, const int radius) {
  const int2 p = position();
  if (p.x >= target_size.x || p.y >= target_size.y) return;

  Sum sums[4] = {(Sum)0, (Sum)0, (Sum)0, (Sum)0};
  for (int d = -radius; d <= radius; ++d) {
    const int2 at = SECOND_PASS ? (int2)(p.x, border(p.y + d, source_size.y)) : (int2)(border(p.x + d, source_size.x), p.y);
    const Pixel pixel = load_pixel(SOURCE, at);
#pragma unroll
    for (int c = 0; c < SOURCE_CHANNELS; ++c) sums[c] += WEIGH(TERM(COMPONENT(pixel, c)), Weights[d + radius]);
  }
  store_pixel(TARGET, p, FINISH_PIXEL(sums));
}
