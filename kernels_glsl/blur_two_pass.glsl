#version 430
// The plain separable blur: along rows, then along columns, one pixel to an invocation. Every tap is a
// load, so it is bound by the caches. The others are measured against it.
#include "samples.glsl"
#include "source.glsl"
#include "target.glsl"
#include "blur_arithmetic.glsl"
#include "blur_pass.glsl"

#define ALONG(v) (v)[SECOND_PASS]

Pixel blur_at(ivec2 p, bool inside) {
  Sum sums[4] = {Sum(0), Sum(0), Sum(0), Sum(0)};
  for (int d = -radius; d <= radius; ++d) {
    int at = inside ? ALONG(p) + d : border(ALONG(p) + d, ALONG(source_size));
    Pixel pixel = load_pixel(SECOND_PASS != 0 ? ivec2(p.x, at) : ivec2(at, p.y));
    for (int c = 0; c < SOURCE_CHANNELS; ++c) sums[c] += TERM(pixel[c]) * WEIGHT_AT(d);
  }
  return FINISH_PIXEL(sums);
}

void main() {
  ivec2 p = position();
  if (p.x >= target_size.x || p.y >= target_size.y) return;

  // Most pixels are far from any border, and get a loop without one.
  bool inside = ALONG(p) >= radius && ALONG(p) + radius < ALONG(source_size);
  store_pixel(p, inside ? blur_at(p, true) : blur_at(p, false));
}
