#version 430
// The textbook histogram: a group counts one tile of the image into a plain shared table. With small tiles,
// clearing and adding up the tables is most of the work; with one tile, one compute unit does all of it.
#include "../samples.glsl"
#include "../source.glsl"
#include "../histogram_bins.glsl"

#define COUNTS ((BINS + 1u) * SOURCE_CHANNELS)

layout(std430) buffer Counts { uint counts[]; };
uniform ivec2 tile;
shared uint table[COUNTS];

void main() {
  uint lane = gl_LocalInvocationIndex;
  for (uint i = lane; i < COUNTS; i += GROUP_X * GROUP_Y) table[i] = 0u;
  barrier();

  ivec2 corner = ivec2(gl_WorkGroupID.xy) * tile;
  ivec2 end = min(corner + tile, source_size);
  for (int y = corner.y + int(gl_LocalInvocationID.y); y < end.y; y += GROUP_Y) {
    for (int x = corner.x + int(gl_LocalInvocationID.x); x < end.x; x += GROUP_X) {
      Pixel pixel = load_pixel(ivec2(x, y));
      for (int c = 0; c < SOURCE_CHANNELS; ++c) atomicAdd(table[bin_of(pixel[c]) * SOURCE_CHANNELS + c], 1u);
    }
  }
  barrier();

  for (uint i = lane; i < COUNTS; i += GROUP_X * GROUP_Y) {
    if (table[i] != 0u) atomicAdd(counts[i], table[i]);
  }
}
