// Each group counts into a table in shared memory, and adds it to the result at the end. The table has
// COPIES of every count, and neighbouring lanes take the channels in different orders, so that 32 lanes
// hit 32 different banks whatever the image holds. That leaves it bound by reading the image.
#include "samples.cl"
#include "source.cl"
#include "histogram_bins.cl"
#include "walk.cl"

#define CHANNELS SOURCE_CHANNELS
#define QUAD_SAMPLES (128 / SOURCE_BITS)

FUNCTION void count_quad(local uint* table, uint4 quad, int valid, uint lane) {
  const uint turn = lane % TURNS;
  const uint copy = lane / TURNS % COPIES;
  if (valid >= QUAD_SAMPLES) {
    if (TURNS == 4) quad = rotate(quad, (uint4)(32 - 8 * turn));
#pragma unroll
    for (int i = 0; i < QUAD_SAMPLES; ++i) {
      atomic_inc(&table[bin_of(sample_in(quad, i, SOURCE_BITS)) * (CHANNELS * COPIES) + ((i + turn) % CHANNELS * COPIES + copy)]);
    }
  } else {
    for (int i = 0; i < valid; ++i) {
      atomic_inc(&table[(bin_of(sample_in(quad, i, SOURCE_BITS)) * CHANNELS + i % CHANNELS) * COPIES + copy]);
    }
  }
}

// With a `ticket`, the result needs no clearing, which saves a launch. Each group adds one ticket along
// with its count, so the last to add to a total knows it, hands the total over and zeroes it again.
FUNCTION void add_to_result(global uint* Counts, global uint* Totals, int index, uint count, uint ticket) {
  if (ticket == 0) {
    if (count != 0) atomic_add(&Counts[index], count);
    return;
  }
  const uint all_but_one = (get_num_groups(0) - 1) * ticket;
  const uint before = atomic_add(&Totals[index], count + ticket);
  if (before >= all_but_one) {
    Counts[index] = before - all_but_one + count;
    atomic_xchg(&Totals[index], 0);
  }
}

KERNEL histogram_shared_table(SOURCE_PARAMETER, global uint* Counts, global uint* Totals, const uint ticket) {
  local uint table[TABLE_COUNTS * COPIES];
  const uint lane = get_local_id(0);
  for (int i = lane; i < TABLE_COUNTS * COPIES; i += GROUP_X) table[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const int width = quads_in_row(source_size.x, SOURCE_PIXEL_BITS);
  const int2 stride = place_of(get_global_size(0), width);
  int2 place = place_of(get_global_id(0), width);
  while (place.y < source_size.y) {
    uint4 quads[LOADS];
    int valid[LOADS];
#pragma unroll
    for (int i = 0; i < LOADS; ++i) {
      quads[i] = load_quad(SOURCE, place.x, min(place.y, source_size.y - 1));
      valid[i] = place.y < source_size.y ? source_size.x * CHANNELS - place.x * QUAD_SAMPLES : 0;
      place = advance(place, stride, width);
    }
#pragma unroll
    for (int i = 0; i < LOADS; ++i) count_quad(table, quads[i], valid[i], lane);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int index = lane; index < RESULT_COUNTS; index += GROUP_X) {
    uint count = 0;
    if (index < TABLE_COUNTS) {
#pragma unroll
      for (uint i = 0; i < COPIES; ++i) count += table[index * COPIES + (i + lane * COPIES / 32) % COPIES];
    }
    add_to_result(Counts, Totals, index, count, ticket);
  }
}
