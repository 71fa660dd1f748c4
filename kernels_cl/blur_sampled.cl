// The blur that games ship. The sampler converts and filters, so a pair of taps can be one fetch between
// two texels, and the image between the passes is narrow. Neither is exact.
#include "samples.cl"

constant sampler_t filtered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE |
                              (LINEAR ? CLK_FILTER_LINEAR : CLK_FILTER_NEAREST);
constant float2 taps[FETCHES] = {TAPS};  // Offset and weight.

// Mirrors about the outermost texels' centres. Replicating is the sampler's own doing.
FUNCTION float border(float at, float last) {
  if (BORDER_REPLICATE || (at >= 0 && at <= last)) return at;
  const float period = max(2 * last, 1.0f);
  const float phase = at - period * floor(at / period);
  return min(phase, period - phase);
}

KERNEL blur_sampled(read_only image2d_t source, write_only image2d_t target, const int2 size) {
  const int2 p = position();
  if (p.x >= size.x || p.y >= size.y) return;

  float4 sum = 0;
  for (int i = 0; i < FETCHES; ++i) {
    float2 at = convert_float2(p);
    if (SECOND_PASS) at.y = border(at.y + taps[i].x, size.y - 1);
    if (!SECOND_PASS) at.x = border(at.x + taps[i].x, size.x - 1);
    sum += read_imagef(source, filtered, at + 0.5f) * taps[i].y;
  }
  write_imagef(target, p, sum);
}
