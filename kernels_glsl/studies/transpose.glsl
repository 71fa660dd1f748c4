#version 430
// Transposes a one-channel float image in squares of 32. Directly, the stores are a row apart; through a
// shared tile, both the loads and the stores are side by side.
#include "../samples.glsl"
#include "../source.glsl"
#include "../target.glsl"

shared float tile[32][33];  // The spare column puts a column's pixels in different banks.

void main() {
  ivec2 corner = ivec2(gl_WorkGroupID.xy) * 32;
  int x = int(gl_LocalInvocationID.x);
  for (int y = int(gl_LocalInvocationID.y); y < 32; y += GROUP_Y) {
    ivec2 p = corner + ivec2(x, y);
    if (p.x >= source_size.x || p.y >= source_size.y) continue;
    if (THROUGH_TILE != 0) tile[y][x] = load_pixel(p).x;
    if (THROUGH_TILE == 0) store_pixel(p.yx, load_pixel(p));
  }
#if THROUGH_TILE
  barrier();
  for (int y = int(gl_LocalInvocationID.y); y < 32; y += GROUP_Y) {
    ivec2 p = corner.yx + ivec2(x, y);
    if (p.x < target_size.x && p.y < target_size.y) store_pixel(p, Pixel(tile[x][y]));
  }
#endif
}
