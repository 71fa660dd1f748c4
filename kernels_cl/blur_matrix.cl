// A blur as two products with banded matrices of weights, on the tensor cores, for 8-bit images. The
// products are exact integers. A warp walks down a strip of TILES tiles of 16x16 pixels, and uses no shared
// memory: the matrices' rows and columns are ordered so that each product leaves its results in the very
// lanes where the next step needs them. What remains is byte shuffling, so it runs near a copy's speed.
//
// In PTX's m16n8k32 layout, lane 4g + t holds columns 4t to 4t + 3 of the right operand's column g, and gets
// columns 2t and 2t + 1 of result rows g and g + 8. A unit is those four pixels.
#include "samples.cl"
#include "source.cl"
#include "target.cl"
#include "blur_arithmetic.cl"

#define CHANNELS SOURCE_CHANNELS
#define UNITS (TILES + CHUNKS_X - 1)  // That a lane loads from each of its rows.
#define PAIRS(chunks) (((chunks) + 1) / 2)

FUNCTION uint4 multiply_add(uint4 a, uint b0, uint b1, uint4 c) {
  uint d0, d1, d2, d3;
  __asm__ volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%10,%11,%12,%13};"
      : "=r"(d0), "=r"(d1), "=r"(d2), "=r"(d3)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1), "r"(c.x), "r"(c.y), "r"(c.z), "r"(c.w));
  return (uint4)(d0, d1, d2, d3);
}

// Each hexadecimal digit of `choice` picks one of the eight bytes of a and b.
FUNCTION uint pick_bytes(uint a, uint b, uint choice) {
  uint picked;
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(a), "r"(b), "r"(choice));
  return picked;
}

// Byte n of each word.
FUNCTION uint gather_byte(uint4 words, int n) {
  const uint pairs = n < 2 ? 0x5140 : 0x7362;
  return pick_bytes(pick_bytes(words.x, words.y, pairs), pick_bytes(words.z, words.w, pairs),
                    n % 2 == 0 ? 0x5410 : 0x7632);
}

FUNCTION uint4 load_unit(SOURCE_PARAMETER, int unit, int y) {
  return CHANNELS == 4 ? load_quad(SOURCE, unit, y) : (uint4)(load_word(SOURCE, unit, y), 0, 0, 0);
}

FUNCTION uint4 gather_unit(SOURCE_PARAMETER, int unit, int y) {
  uint4 words = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    words = with_field(words, i * SOURCE_PIXEL_BITS,
                       load_raw(SOURCE, (int2)(border(4 * unit + i, source_size.x), y)).x);
  }
  return words;
}

FUNCTION void load_units(SOURCE_PARAMETER, bool inside, int first_unit, int top, uint4 units[2][UNITS]) {
#pragma unroll
  for (int half_tile = 0; half_tile < 2; ++half_tile) {
    const int y = border(top + 8 * half_tile, source_size.y);
    if (inside) {
#pragma unroll
      for (int i = 0; i < UNITS; ++i) units[half_tile][i] = load_unit(SOURCE, first_unit + 4 * i, y);
    } else {
#pragma unroll
      for (int i = 0; i < UNITS; ++i) {
        const int unit = first_unit + 4 * i;
        if (4 * unit >= source_size.x + RADIUS) continue;  // No output needs it.
        const bool whole = unit >= 0 && 4 * unit + 4 <= source_size.x;
        units[half_tile][i] = whole ? load_unit(SOURCE, unit, y) : gather_unit(SOURCE, unit, y);
      }
    }
  }
}

// Asks the L2 cache for 16 rows of the strip. Registers are too few to keep enough loads in flight.
FUNCTION void prefetch_rows(SOURCE_PARAMETER, int left, int top, int bottom) {
  const int lane = get_local_id(0) % 32;
  const int x = left + lane % 2 * 8 * TILES;
  const int y = top + lane / 2;
  if (AHEAD == 0 || x >= source_size.x || y < 0 || y >= min(bottom, source_size.y)) return;
  __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(source_row(SOURCE, y) + x * CHANNELS / 4));
}

// One channel's row sums for 16 rows of a tile: the low and the high bytes, for two halves of its columns.
typedef struct {
  uint low[2];
  uint high[2];
} RowSums;

FUNCTION RowSums sum_rows(const uint4 across[PAIRS(CHUNKS_X)], const uint4 units[2][UNITS], int tile,
                          int channel) {
  uint4 sums[2] = {(uint4)0, (uint4)0};
#pragma unroll
  for (int half_tile = 0; half_tile < 2; ++half_tile) {
#define PLANE(chunk)                                                      \
  (CHANNELS == 4 ? gather_byte(units[half_tile][tile + (chunk)], channel) \
                 : units[half_tile][tile + (chunk)].x)
#pragma unroll
    for (int chunk = 0; chunk < CHUNKS_X; chunk += 2) {
      sums[half_tile] = multiply_add(across[chunk / 2], PLANE(chunk),
                                     chunk + 1 < CHUNKS_X ? PLANE(chunk + 1) : 0, sums[half_tile]);
    }
  }
  const uint4 left = (uint4)(sums[0].xy, sums[1].xy);
  const uint4 right = (uint4)(sums[0].zw, sums[1].zw);
  return (RowSums){{gather_byte(left, 0), gather_byte(right, 0)},
                   {gather_byte(left, 1), gather_byte(right, 1)}};
}

// Byte 2 of each result is the rounded output.
FUNCTION uint4 sum_columns(const uint4 down[PAIRS(CHUNKS_Y)], const RowSums sums[CHUNKS_Y], int side) {
  uint4 low = 32768;
  uint4 high = 0;
#pragma unroll
  for (int chunk = 0; chunk < CHUNKS_Y; chunk += 2) {
    const bool paired = chunk + 1 < CHUNKS_Y;
    low = multiply_add(down[chunk / 2], sums[chunk].low[side], paired ? sums[chunk + 1].low[side] : 0, low);
    high =
        multiply_add(down[chunk / 2], sums[chunk].high[side], paired ? sums[chunk + 1].high[side] : 0, high);
  }
  return high * 256u + low;
}

// Stores a unit in row y, and one eight rows below.
FUNCTION void store_units(TARGET_PARAMETER, const uint4 results[CHANNELS][2], int unit, int y, int bottom) {
  if (4 * unit >= target_size.x) return;
#pragma unroll
  for (int half_tile = 0; half_tile < 2; ++half_tile, y += 8) {
    if (y >= bottom) return;
#define RESULT(channel, pixel) COMPONENT(results[channel][(pixel) / 2], 2 * half_tile + (pixel) % 2)
#if CHANNELS == 4
#define PIXEL(i) gather_byte((uint4)(RESULT(0, i), RESULT(1, i), RESULT(2, i), RESULT(3, i)), 2)
    store_quad(TARGET, unit, y, (uint4)(PIXEL(0), PIXEL(1), PIXEL(2), PIXEL(3)));
#else
    target_row(TARGET, y)[unit] =
        gather_byte((uint4)(RESULT(0, 0), RESULT(0, 1), RESULT(0, 2), RESULT(0, 3)), 2);
#endif
  }
}

KERNEL blur_matrix(SOURCE_PARAMETER, TARGET_PARAMETER, global const uint4* restrict Matrices,
                   const int strip_rows) {
  const int lane = get_local_id(0) % 32;
  const int left = get_global_id(0) / 32 * 16 * TILES;
  const int top = get_group_id(1) * strip_rows;
  const int bottom = min(top + strip_rows, source_size.y);
  if (left >= source_size.x) return;

  uint4 across[PAIRS(CHUNKS_X)];
  uint4 down[PAIRS(CHUNKS_Y)];
#pragma unroll
  for (int i = 0; i < PAIRS(CHUNKS_X); ++i) across[i] = Matrices[32 * i + lane];
#pragma unroll
  for (int i = 0; i < PAIRS(CHUNKS_Y); ++i) down[i] = Matrices[32 * (PAIRS(CHUNKS_X) + i) + lane];

  const bool inside = left >= MARGIN && left - MARGIN + 16 * UNITS <= source_size.x;
  const int first_unit = (left - MARGIN) / 4 + lane % 4;
  uint4 units[2][UNITS] = {{(uint4)0}};
  RowSums sums[TILES][CHANNELS][CHUNKS_Y] = {{{{{0}}}}};
  load_units(SOURCE, inside, first_unit, top - RADIUS + lane / 4, units);
  for (int i = 1; i <= AHEAD; ++i) prefetch_rows(SOURCE, left, top + 16 * i - RADIUS, bottom + RADIUS);

  // The first turns only fill `sums`.
  for (int y = top - 16 * (CHUNKS_Y - 1); y < bottom; y += 16) {
#pragma unroll
    for (int tile = 0; tile < TILES; ++tile) {
#pragma unroll
      for (int channel = 0; channel < CHANNELS; ++channel) {
#pragma unroll
        for (int i = 0; i + 1 < CHUNKS_Y; ++i) sums[tile][channel][i] = sums[tile][channel][i + 1];
        sums[tile][channel][CHUNKS_Y - 1] = sum_rows(across, units, tile, channel);
      }
    }
    // These loads are in flight during the second product.
    if (y + 16 < bottom) load_units(SOURCE, inside, first_unit, y + 16 * CHUNKS_Y - RADIUS + lane / 4, units);
    prefetch_rows(SOURCE, left, y + 16 * (CHUNKS_Y + AHEAD) - RADIUS, bottom + RADIUS);
    if (y < top) continue;

#pragma unroll
    for (int tile = 0; tile < TILES; ++tile) {
      uint4 results[CHANNELS][2];
#pragma unroll
      for (int i = 0; i < 2 * CHANNELS; ++i)
        results[i / 2][i % 2] = sum_columns(down, sums[tile][i / 2], i % 2);
      store_units(TARGET, results, left / 4 + 4 * tile + lane % 4, y + lane / 4, bottom);
    }
  }
}
