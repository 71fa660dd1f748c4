#version 430
// The blur that games ship. The sampler converts and filters, so a pair of taps can be one fetch between
// two texels, and the image between the passes is narrow. Neither is exact.
#include "samples.glsl"

uniform sampler2D source;
uniform ivec2 size;
#ifdef GROUP_X
layout(TARGET_FORMAT) writeonly restrict uniform image2D target;
#else
out vec4 target;
#endif

const vec2 taps[FETCHES] = {TAPS};  // Offset and weight.

// Mirrors about the outermost texels' centres. Replicating is the sampler's own doing.
float border(float at, float last) {
  if (BORDER_REPLICATE == 0 && (at < 0.0 || at > last)) {
    float period = max(2.0 * last, 1.0);
    float phase = at - period * floor(at / period);
    at = min(phase, period - phase);
  }
  return at;
}

void main() {
  ivec2 p = position();
  if (p.x >= size.x || p.y >= size.y) return;

  vec2 texel = 1.0 / vec2(size);
  vec4 sum = vec4(0);
  for (int i = 0; i < FETCHES; ++i) {
    vec2 at = vec2(p);
    at[SECOND_PASS] = border(at[SECOND_PASS] + taps[i].x, float(size[SECOND_PASS] - 1));
    sum += textureLod(source, (at + 0.5) * texel, 0.0) * taps[i].y;
  }
#ifdef GROUP_X
  imageStore(target, p, sum);
#else
  target = sum;
#endif
}
