#version 430
// The plain separable blur: along rows, then along columns, one pixel to an invocation. Every tap is a
// load, so it is bound by the caches. The others are measured against it.
#include "samples.glsl"
#include "source.glsl"
#include "target.glsl"
#include "blur_arithmetic.glsl"
#include "blur_pass.glsl"

void main() {
  ivec2 p = position();
  if (p.x >= target_size.x || p.y >= target_size.y) return;

  Sum sums[4] = {Sum(0), Sum(0), Sum(0), Sum(0)};
  for (int d = -radius; d <= radius; ++d) {
    ivec2 at = SECOND_PASS != 0 ? ivec2(p.x, border(p.y + d, source_size.y)) : ivec2(border(p.x + d, source_size.x), p.y);
    Pixel pixel = load_pixel(at);
    for (int c = 0; c < SOURCE_CHANNELS; ++c) sums[c] += WEIGH(TERM(pixel[c]), weight_at(d + radius));
  }
  store_pixel(p, FINISH_PIXEL(sums));
}
