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
uniform uint low_bits;
shared uint table[TABLE_COUNTS * COPIES];

// Where the counts of a sample's bin start. A turned byte that is its own bin takes one shift and one mask,
// which NVIDIA's GLSL compiler does not find by itself.
uint bin_start(uvec4 quad, int i) {
  const bool is_own_bin = TURNS == 4 && WHOLE_RANGE == 1 && BINS == 256u;
  const int stride_bits = findMSB(CHANNELS * COPIES);
  int shift = 8 * (i % 4) - stride_bits;
  return is_own_bin ? quad[i / 4] >> max(shift, 0) << max(-shift, 0) & 255u << stride_bits
                    : bin_of(sample_in(quad, i, SOURCE_BITS)) << stride_bits;
}

void count_quad(uvec4 quad, uint lane) {
  uint turn = lane % TURNS;
  uint copy = lane / TURNS % COPIES;
  if (TURNS == 4) quad = quad >> (8u * turn) | quad << ((32u - 8u * turn) & 31u);
  for (int i = 0; i < QUAD_SAMPLES; ++i)
    atomicAdd(table[bin_start(quad, i) | ((i % CHANNELS + turn) % CHANNELS * COPIES + copy)], 1u);
}

void count_whole_quads(int whole_quads, uint lane) {
  int width = quads_in_row(source_size.x, SOURCE_PIXEL_BITS);
  int total = width * source_size.y;
  int invocations = int(gl_NumWorkGroups.x) * GROUP_X;
  ivec2 stride = place_of(invocations, width);
  ivec2 place = place_of(position().x, width);
  for (int first = position().x; first < total; first += LOADS * invocations) {
    uvec4 quads[LOADS];
    bool whole[LOADS];
    for (int i = 0; i < LOADS; ++i) {
      int index = first + i * invocations;
#if SOURCE_PATH == PATH_BUFFER
      quads[i] = load_quad(min(index, total - 1), 0);  // Its rows follow one another.
#else
      quads[i] = load_spaced(place.x, min(place.y, source_size.y - 1), whole_quads, source_size.x);
#endif
      whole[i] = index < total && place.x < whole_quads;
      place = advance(place, stride, width);
    }
    for (int i = 0; i < LOADS; ++i) {
      if (whole[i]) count_quad(quads[i], lane);
    }
  }
}

// The part of a quad that ends each row. Rows are dealt to the groups in turn, so that none gets them all.
void count_row_ends(int last_quad, int samples, uint lane) {
  uint groups = gl_NumWorkGroups.x;
  for (uint y = lane * groups + gl_WorkGroupID.x; y < source_size.y; y += groups * GROUP_X) {
    uvec4 quad = load_quad(last_quad, int(y));
    for (int i = 0; i < QUAD_SAMPLES - CHANNELS; ++i) {
      uint index = bin_of(sample_in(quad, i, SOURCE_BITS)) * CHANNELS + i % CHANNELS;
      if (i < samples) atomicAdd(table[index * COPIES + lane % COPIES], 1u);
    }
  }
}

// Adds a ticket along with the amount, so the last group to add knows that it is last. That one gets the
// whole total, and zeroes it for the next run.
bool deposit(uint index, inout uint amount) {
  uint all_but_one = (gl_NumWorkGroups.x - 1u) * ticket;
  uint before = atomicAdd(totals[index], amount + ticket);
  if (before < all_but_one) return false;
  amount += before - all_but_one;
  atomicExchange(totals[index], 0u);
  return true;
}

void replace_bits(uint index, uint mask, uint bits) {
  atomicAnd(counts[index], ~mask);
  atomicOr(counts[index], bits & mask);
}

// With tickets the result needs no clearing, which saves a launch. Where counts leave no room for tickets,
// their low bits are totalled first, and the carry joins the high bits.
void add_to_result(uint index, uint count) {
  if (ticket == 0u) {
    if (count != 0u) atomicAdd(counts[index], count);
  } else if (low_bits == 0u) {
    if (deposit(index, count)) counts[index] = count;
  } else {
    uint low_mask = (1u << low_bits) - 1u;
    uint low = count & low_mask;
    uint high = count >> low_bits;
    if (deposit(index, low)) {
      replace_bits(index, low_mask, low);
      high += low >> low_bits;
    }
    if (deposit(index + RESULT_COUNTS, high)) replace_bits(index, ~low_mask, high << low_bits);
  }
}

void main() {
  uint lane = gl_LocalInvocationID.x;
  for (uint i = lane; i < TABLE_COUNTS * COPIES; i += GROUP_X) table[i] = 0u;
  barrier();

  int whole_quads = source_size.x * CHANNELS / QUAD_SAMPLES;
  int end_samples = source_size.x * CHANNELS % QUAD_SAMPLES;
  if (end_samples != 0) count_row_ends(whole_quads, end_samples, lane);
  count_whole_quads(whole_quads, lane);
  barrier();

  for (uint index = lane; index < TABLE_COUNTS; index += GROUP_X) {
    uint count = 0u;
    for (uint i = 0u; i < COPIES; ++i) count += table[index * COPIES + (i + lane * COPIES / 32u) % COPIES];
    add_to_result(index, count);
  }
  if (gl_WorkGroupID.x != 0u) return;
  for (uint index = TABLE_COUNTS + lane; index < RESULT_COUNTS; index += GROUP_X) counts[index] = 0u;
}
