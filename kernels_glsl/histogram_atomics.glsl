#version 430
// One atomic add to the result for each sample. It is the simplest way, and the slowest where many
// samples are alike, since adds to one address queue up. As a fragment pass it counts in an image, and
// has no colour target.
#include "samples.glsl"
#include "source.glsl"
#include "histogram_bins.glsl"

#ifdef GROUP_X
layout(std430) buffer Counts { uint counts[]; };
void count(uint index) { atomicAdd(counts[index], 1u); }
#else
layout(r32ui) uniform uimage2D Counts;
void count(uint index) { imageAtomicAdd(Counts, ivec2(index % RESULT_WIDTH, index / RESULT_WIDTH), 1u); }
#endif

void main() {
  ivec2 p = position();
  if (p.x >= source_size.x || p.y >= source_size.y) return;

  Pixel pixel = load_pixel(p);
  for (int c = 0; c < SOURCE_CHANNELS; ++c) count(bin_of(pixel[c]) * SOURCE_CHANNELS + c);
}
