#version 430
// A kernel whose every cost can be dialled: the greatest of the pixels within REACH, stirred WORK times.
// Columns take one of two ways of stirring, in stripes that are `stripe` wide.
#include "../samples.glsl"
#include "../source.glsl"
#include "../target.glsl"

uniform int stripe;

ivec2 own_pixel() {
#if REMAP
  // A row of 64 invocations takes a square of 8x8.
  return ivec2(gl_WorkGroupID.xy * 8u + uvec2(gl_LocalInvocationID.x % 8u, gl_LocalInvocationID.x / 8u));
#else
  return position();
#endif
}

void main() {
  ivec2 p = own_pixel();
  if (p.x >= target_size.x || p.y >= target_size.y) return;

  Pixel pixel = load_pixel(p);
  for (int i = 0; i < (2 * REACH + 1) * (2 * REACH + 1); ++i) {
    ivec2 offset = ivec2(i % (2 * REACH + 1), i / (2 * REACH + 1)) - REACH;
    if (offset != ivec2(0)) pixel = max(pixel, load_pixel(clamp(p + offset, ivec2(0), source_size - 1)));
  }
#if WORK > 0
  uint word = pack_pixel(pixel, 4, 8).x;
  if ((p.x & stripe) == 0) {
    for (int i = 0; i < WORK; ++i) word = (word ^ word >> 15) * 0x2C1B3C6Du;
  } else {
    for (int i = 0; i < WORK; ++i) word = word * 0x297A2D39u ^ word >> 13;
  }
  pixel = unpack_pixel(uvec4(word), 4, 8);
#endif
#if STORE
  store_pixel(p, pixel);
#elif !defined(GROUP_X)
  discard;
#endif
}
