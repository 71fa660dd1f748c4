// Both passes in one launch, so the image is read once and written once. A group walks down a strip, ROWS
// rows at a time. Each invocation keeps its column of words in registers and sums it into a shared tile,
// two 8-bit samples to a multiply. After a barrier, each makes a run of RUN words of one row.
#include "samples.cl"
#include "source.cl"
#include "target.cl"
#include "blur_arithmetic.cl"

#define LANES (32 / BLUR_BITS)  // Samples in a word.
#define CHANNELS SOURCE_CHANNELS
#define RUNS ((GROUP_X - 2 * HALO) / RUN)
// A gap after each run puts neighbouring runs in different banks.
#define SLOT(word) ((word) + (word) / RUN)
#define PITCH SLOT(GROUP_X)
// Neighbouring invocations take runs that lie one above the other, where that halves an image's store time.
#define STACK (TARGET_PATH != PATH_BUFFER && ROWS % 2 == 0 ? 2 : 1)

constant Sample weights[RADIUS + 1] = {WEIGHTS};  // By distance.

// A word's samples, spread out so that their sums have room.
#if BLUR_BITS == 8
typedef uint2 Spread;
FUNCTION Spread spread(uint word) { return (uint2)(word, word >> 8) & 0x00FF00FFu; }
FUNCTION Sample lane_of(Spread sums, int lane) {
  return field(lane % 2 == 0 ? sums.x : sums.y, lane / 2, 16);
}
#elif BLUR_BITS == 16
#if IS_FLOAT
typedef float2 Spread;
#else
typedef uint2 Spread;
#endif
FUNCTION Spread spread(uint word) { return (Spread)(decode(word & 0xFFFFu, 16), decode(word >> 16, 16)); }
FUNCTION Sample lane_of(Spread sums, int lane) { return lane == 0 ? sums.x : sums.y; }
#else
typedef float Spread;
FUNCTION Spread spread(uint word) { return as_float(word); }
FUNCTION Sample lane_of(Spread sums, int lane) { return sums; }
#endif

// Where an invocation's word comes from. One that holds several pixels can lie across a border. Its pixels
// are still neighbours, so `picks` finds each among those of `word` and the next, in four bits.
#define WORD_PIXELS ((32 + SOURCE_PIXEL_BITS - 1) / SOURCE_PIXEL_BITS)
#define IN_ORDER (0x3210u & ((1u << 4 * WORD_PIXELS) - 1u))

typedef struct {
  int word;
  uint picks;
} Column;

FUNCTION Column find_column(int word, int width) {
#if SOURCE_PIXEL_BITS >= 32
  const int part = word & (SOURCE_PIXEL_BITS / 32 - 1);
  return (Column){border((word - part) / (SOURCE_PIXEL_BITS / 32), width) * (SOURCE_PIXEL_BITS / 32) + part,
                  IN_ORDER};
#else
  int xs[WORD_PIXELS];
  int least = width;
#pragma unroll
  for (int i = 0; i < WORD_PIXELS; ++i) {
    xs[i] = border(word * WORD_PIXELS + i, width);
    least = min(least, xs[i]);
  }
  Column column = {least / WORD_PIXELS, 0};
#pragma unroll
  for (int i = 0; i < WORD_PIXELS; ++i) column.picks |= (xs[i] - column.word * WORD_PIXELS) << 4 * i;
  return column;
#endif
}

FUNCTION uint pick_pixels(uint first, uint second, uint picks) {
  uint word = 0;
#pragma unroll
  for (int i = 0; i < WORD_PIXELS; ++i) {
    const uint pick = field(picks, i, 4);
    word |= field(pick < WORD_PIXELS ? first : second, pick % WORD_PIXELS, SOURCE_PIXEL_BITS)
            << i * SOURCE_PIXEL_BITS;
  }
  return word;
}

// At borders too, all rows' loads are in flight at once. Otherwise those groups end long after the rest.
FUNCTION void load_rows(SOURCE_PARAMETER, Column column, int top, uint words[ROWS]) {
  if (column.picks == IN_ORDER && top >= 0 && top + ROWS <= source_size.y) {
#pragma unroll
    for (int i = 0; i < ROWS; ++i) words[i] = load_word(SOURCE, column.word, top + i);
    return;
  }
  const int second = min(column.word + 1, (source_size.x - 1) / WORD_PIXELS);
#pragma unroll
  for (int i = 0; i < ROWS; ++i) {
    const int y = border(top + i, source_size.y);
    words[i] = load_word(SOURCE, column.word, y);
    if (WORD_PIXELS > 1) words[i] = pick_pixels(words[i], load_word(SOURCE, second, y), column.picks);
  }
}

FUNCTION void blur_run(TARGET_PARAMETER, local const Spread* sums, int first_word, int y) {
  Total totals[RUN * LANES];
#pragma unroll
  for (int k = 0; k < RUN * LANES; ++k) totals[k] = (Total)0;
#pragma unroll
  for (int word = 0; word < RUN + 2 * HALO; ++word) {
    const Spread spread_sums = sums[SLOT(word)];
#pragma unroll
    for (int lane = 0; lane < LANES; ++lane) {
      const int index = word * LANES + lane;
      const Total term = widen(lane_of(spread_sums, lane));
#pragma unroll
      for (int pixel = 0; pixel < RUN * LANES / CHANNELS; ++pixel) {
        const int offset = index / CHANNELS - HALO * LANES / CHANNELS - pixel;
        const int distance = offset < 0 ? -offset : offset;
        if (distance <= RADIUS)
          totals[pixel * CHANNELS + index % CHANNELS] += term * (Weight)weights[distance];
      }
    }
  }

#pragma unroll
  for (int quad = 0; quad < RUN / 4; ++quad) {
    uint4 words = 0;
#pragma unroll
    for (int i = 0; i < 4 * LANES; ++i) {
      words = with_field(words, i * BLUR_BITS, encode(round_total(totals[quad * 4 * LANES + i]), BLUR_BITS));
    }
    if (first_word / 4 + quad < quads_in_row(target_size.x, TARGET_PIXEL_BITS)) {
      store_quad(TARGET, first_word / 4 + quad, y, words);
    }
  }
}

KERNEL blur_fused(SOURCE_PARAMETER, TARGET_PARAMETER, const int strip_rows) {
  local Spread tile[ROWS * PITCH];
  const int invocation = get_local_id(0);
  const int left = get_group_id(0) * RUNS * RUN;
  const int row_words = 4 * quads_in_row(source_size.x, SOURCE_PIXEL_BITS);
  const int top = get_group_id(1) * strip_rows;
  const int bottom = min(top + strip_rows, source_size.y);
  // Columns that no output needs repeat one that is cheap to load.
  const Column column =
      find_column(left - HALO + invocation < row_words + HALO ? left - HALO + invocation : 0, source_size.x);

  Spread window[2 * RADIUS + ROWS];
  uint next[ROWS] = {0};
#pragma unroll
  for (int first = (2 * RADIUS + ROWS - 1) / ROWS * -ROWS + 2 * RADIUS; first < 2 * RADIUS; first += ROWS) {
    load_rows(SOURCE, column, top - RADIUS + first, next);
#pragma unroll
    for (int i = 0; i < ROWS; ++i) {
      if (first + i >= 0) window[first + i] = spread(next[i]);
    }
  }
  load_rows(SOURCE, column, top + RADIUS, next);

  for (int y = top; y < bottom; y += ROWS) {
#pragma unroll
    for (int i = 0; i < ROWS; ++i) window[2 * RADIUS + i] = spread(next[i]);
    // These loads are in flight during all of the arithmetic below.
    if (y + ROWS < bottom) load_rows(SOURCE, column, y + ROWS + RADIUS, next);

#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
      Spread sum = window[row + RADIUS] * weights[0];
#pragma unroll
      for (int d = 1; d <= RADIUS; ++d)
        sum = ADD_PAIR(sum, window[row + RADIUS - d], window[row + RADIUS + d], weights[d]);
      tile[row * PITCH + SLOT((uint)invocation)] = sum;
    }
#pragma unroll
    for (int i = 0; i < 2 * RADIUS; ++i) window[i] = window[i + ROWS];
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 1
    for (uint job = invocation; job < ROWS * RUNS; job += GROUP_X) {
      const int row = job / (STACK * RUNS) * STACK + job % STACK;
      const int run = job / STACK % RUNS;
      if (y + row < bottom && left + run * RUN < row_words) {
        blur_run(TARGET, tile + row * PITCH + run * SLOT(RUN), left + run * RUN, y + row);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
