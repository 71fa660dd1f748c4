#version 430
// One pass of the textbook blur of a one-channel float image: a group loads its pixels and their halo into
// shared memory, and each invocation sums from there. Its faults can be switched on.
#include "../samples.glsl"
#include "../source.glsl"
#include "../target.glsl"
#include "../blur_arithmetic.glsl"

#define TILE_X (GROUP_X + (SECOND_PASS != 0 ? 0 : 2 * RADIUS))
#define TILE_Y (GROUP_Y + (SECOND_PASS != 0 ? 2 * RADIUS : 0))
// With columns 64 words apart, a row's pixels all lie in one bank.
#define SLOT(p) (start + (CONFLICTED != 0 ? (p).x * 64 + (p).y : (p).y * TILE_X + (p).x))

const float weights[RADIUS + 1] = {WEIGHTS};
shared float tile[TILE_WORDS];
uniform float sigma;
uniform int start;  // It is 0, but hides from the compiler how little of the tile is used.

void main() {
  const ivec2 along = SECOND_PASS != 0 ? ivec2(0, 1) : ivec2(1, 0);
  ivec2 own = ivec2(gl_LocalInvocationID.xy);
  ivec2 corner = position() - own - RADIUS * along;
  for (uint i = gl_LocalInvocationIndex; i < TILE_X * TILE_Y; i += GROUP_X * GROUP_Y) {
    ivec2 at = ivec2(i % TILE_X, i / TILE_X);
    tile[SLOT(at)] =
        load_pixel(ivec2(border(corner.x + at.x, source_size.x), border(corner.y + at.y, source_size.y))).x;
  }
  barrier();

  float sum = 0.0;
  float total = 0.0;
  for (int d = -RADIUS; d <= RADIUS; ++d) {
    float weight = COMPUTED != 0 ? exp(-0.5 * float(d * d) / (sigma * sigma)) : weights[abs(d)];
    sum += tile[SLOT(own + (RADIUS + d) * along)] * weight;
    total += weight;
  }
  ivec2 p = position();
  if (p.x < target_size.x && p.y < target_size.y) store_pixel(p, Pixel(COMPUTED != 0 ? sum / total : sum));
}
