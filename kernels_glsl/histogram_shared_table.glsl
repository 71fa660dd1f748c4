#version 430
// Each group counts into a table in shared memory, and adds it to the result at the end. The table has
// COPIES of every count, and neighbouring lanes take the channels in different orders, so that 32 lanes
// hit 32 different banks whatever the image holds. That leaves it bound by reading the image.
#include "samples.glsl"
#include "source.glsl"
#include "histogram_bins.glsl"
#include "walk.glsl"

#define CHANNELS SOURCE_CHANNELS
#define QUAD_SAMPLES (128 / SOURCE_BITS)

layout(std430) buffer Counts { uint counts[]; };
layout(std430) buffer Totals { uint totals[]; };
uniform uint ticket;
shared uint table[TABLE_COUNTS * COPIES];

void count_quad(uvec4 quad, int valid, uint lane) {
  uint turn = lane % TURNS;
  uint copy = lane / TURNS % COPIES;
  if (valid >= QUAD_SAMPLES) {
    for (int i = 0; i < QUAD_SAMPLES; ++i) {
      uint channel = (i + turn) % CHANNELS;
      Sample value = TURNS == 4 ? Sample(bitfieldExtract(quad[i * SOURCE_BITS / 32], int(8u * channel), 8)) : sample_in(quad, i, SOURCE_BITS);
      atomicAdd(table[bin_of(value) * (CHANNELS * COPIES) + (channel * COPIES + copy)], 1u);
    }
  } else {
    for (int i = 0; i < valid; ++i) {
      atomicAdd(table[(bin_of(sample_in(quad, i, SOURCE_BITS)) * CHANNELS + i % CHANNELS) * COPIES + copy], 1u);
    }
  }
}

// With a `ticket`, the result needs no clearing, which saves a launch. Each group adds one ticket along
// with its count, so the last to add to a total knows it, hands the total over and zeroes it again.
void add_to_result(uint index, uint count) {
  if (ticket == 0u) {
    if (count != 0u) atomicAdd(counts[index], count);
    return;
  }
  uint all_but_one = (gl_NumWorkGroups.x - 1u) * ticket;
  uint before = atomicAdd(totals[index], count + ticket);
  if (before >= all_but_one) {
    counts[index] = before - all_but_one + count;
    atomicExchange(totals[index], 0u);
  }
}

void main() {
  uint lane = gl_LocalInvocationID.x;
  for (uint i = lane; i < TABLE_COUNTS * COPIES; i += GROUP_X) table[i] = 0u;
  barrier();

  int width = quads_in_row(source_size.x, SOURCE_PIXEL_BITS);
  ivec2 stride = place_of(int(gl_NumWorkGroups.x) * GROUP_X, width);
  ivec2 place = place_of(position().x, width);
  while (place.y < source_size.y) {
    uvec4 quads[LOADS];
    int valid[LOADS];
    for (int i = 0; i < LOADS; ++i) {
      quads[i] = load_quad(place.x, min(place.y, source_size.y - 1));
      valid[i] = place.y < source_size.y ? source_size.x * CHANNELS - place.x * QUAD_SAMPLES : 0;
      place = advance(place, stride, width);
    }
    for (int i = 0; i < LOADS; ++i) count_quad(quads[i], valid[i], lane);
  }
  barrier();

  for (uint index = lane; index < RESULT_COUNTS; index += GROUP_X) {
    uint count = 0u;
    if (index < TABLE_COUNTS) {
      for (uint i = 0u; i < COPIES; ++i) count += table[index * COPIES + (i + lane * COPIES / 32u) % COPIES];
    }
    add_to_result(index, count);
  }
}
