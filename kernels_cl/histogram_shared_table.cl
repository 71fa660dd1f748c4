// Each group counts into a table in shared memory, and adds it to the result at the end. The table has
// COPIES of every count, and neighbouring lanes take the channels in different orders, so that 32 lanes
// hit 32 different banks whatever the image holds. That leaves it bound by reading the image.
#include "samples.cl"
#include "source.cl"
#include "histogram_bins.cl"
#include "walk.cl"

#define CHANNELS SOURCE_CHANNELS
#define QUAD_SAMPLES (128 / SOURCE_BITS)

FUNCTION void count_quad(local uint* table, uint4 quad, uint lane) {
  const uint turn = lane % TURNS;
  const uint copy = lane / TURNS % COPIES;
  if (TURNS == 4) quad = rotate(quad, (uint4)(32 - 8 * turn));
#pragma unroll
  for (int i = 0; i < QUAD_SAMPLES; ++i) {
    atomic_inc(&table[bin_of(sample_in(quad, i, SOURCE_BITS)) * (CHANNELS * COPIES) +
                      ((i + turn) % CHANNELS * COPIES + copy)]);
  }
}

FUNCTION void count_whole_quads(SOURCE_PARAMETER, local uint* table, int width, uint lane) {
  const int2 stride = place_of(get_global_size(0), width);
  int2 place = place_of(get_global_id(0), width);
  while (place.y < source_size.y) {
    uint4 quads[LOADS];
    bool inside[LOADS];
#pragma unroll
    for (int i = 0; i < LOADS; ++i) {
#if SOURCE_PATH == PATH_BUFFER
      quads[i] = load_quad(SOURCE, place.x, min(place.y, source_size.y - 1));
#else
      quads[i] = load_spaced(SOURCE, place.x, min(place.y, source_size.y - 1), width, source_size.x);
#endif
      inside[i] = place.y < source_size.y;
      place = advance(place, stride, width);
    }
    // With only the second loop, compilers move each load to behind its condition, and they no longer overlap.
    if (inside[LOADS - 1]) {
#pragma unroll
      for (int i = 0; i < LOADS; ++i) count_quad(table, quads[i], lane);
    } else {
#pragma unroll
      for (int i = 0; i < LOADS - 1; ++i) {
        if (inside[i]) count_quad(table, quads[i], lane);
      }
    }
  }
}

// The part of a quad that ends each row. Rows are dealt to the groups in turn, so that none gets them all.
FUNCTION void count_row_ends(SOURCE_PARAMETER, local uint* table, int last_quad, int samples, uint lane) {
  for (int y = lane * get_num_groups(0) + get_group_id(0); y < source_size.y; y += get_global_size(0)) {
    const uint4 quad = load_quad(SOURCE, last_quad, y);
#pragma unroll
    for (int i = 0; i < QUAD_SAMPLES - CHANNELS; ++i) {
      const uint index = bin_of(sample_in(quad, i, SOURCE_BITS)) * CHANNELS + i % CHANNELS;
      if (i < samples) atomic_inc(&table[index * COPIES + lane % COPIES]);
    }
  }
}

// Adds a ticket along with the amount, so the last group to add knows that it is last. That one gets the
// whole total, and zeroes it for the next run.
FUNCTION bool deposit(global uint* total, uint* amount, uint ticket) {
  const uint all_but_one = (get_num_groups(0) - 1) * ticket;
  const uint before = atomic_add(total, *amount + ticket);
  if (before < all_but_one) return false;
  *amount += before - all_but_one;
  atomic_xchg(total, 0);
  return true;
}

FUNCTION void replace_bits(global uint* word, uint mask, uint bits) {
  atomic_and(word, ~mask);
  atomic_or(word, bits & mask);
}

// With tickets the result needs no clearing, which saves a launch. Where counts leave no room for tickets,
// their low bits are totalled first, and the carry joins the high bits.
FUNCTION void add_to_result(global uint* result, global uint* totals, uint count, uint ticket,
                            uint low_bits) {
  if (ticket == 0) {
    if (count != 0) atomic_add(result, count);
  } else if (low_bits == 0) {
    if (deposit(totals, &count, ticket)) *result = count;
  } else {
    const uint low_mask = (1u << low_bits) - 1;
    uint low = count & low_mask;
    uint high = count >> low_bits;
    if (deposit(totals, &low, ticket)) {
      replace_bits(result, low_mask, low);
      high += low >> low_bits;
    }
    if (deposit(totals + RESULT_COUNTS, &high, ticket)) replace_bits(result, ~low_mask, high << low_bits);
  }
}

KERNEL histogram_shared_table(SOURCE_PARAMETER, global uint* Counts, global uint* Totals, const uint ticket,
                              const uint low_bits) {
  local uint table[TABLE_COUNTS * COPIES];
  const uint lane = get_local_id(0);
  for (int i = lane; i < TABLE_COUNTS * COPIES; i += GROUP_X) table[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const int whole_quads = source_size.x * CHANNELS / QUAD_SAMPLES;
  const int end_samples = source_size.x * CHANNELS % QUAD_SAMPLES;
  if (end_samples != 0) count_row_ends(SOURCE, table, whole_quads, end_samples, lane);
  if (whole_quads != 0) count_whole_quads(SOURCE, table, whole_quads, lane);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int index = lane; index < TABLE_COUNTS; index += GROUP_X) {
    uint count = 0;
#pragma unroll
    for (uint i = 0; i < COPIES; ++i) count += table[index * COPIES + (i + lane * COPIES / 32) % COPIES];
    add_to_result(Counts + index, Totals + index, count, ticket, low_bits);
  }
  if (get_group_id(0) != 0) return;
  for (int index = TABLE_COUNTS + lane; index < RESULT_COUNTS; index += GROUP_X) Counts[index] = 0;
}
