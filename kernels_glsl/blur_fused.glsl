#version 430
// Both passes in one launch, so the image is read once and written once. A group walks down a strip, ROWS
// rows at a time. Each invocation keeps its column of words in registers and sums it into a shared tile,
// two 8-bit samples to a multiply. After a barrier, each makes a run of RUN words of one row.
#include "samples.glsl"
#include "source.glsl"
#include "target.glsl"
#include "blur_arithmetic.glsl"

#define LANES (32 / BLUR_BITS)  // Samples in a word.
#define CHANNELS SOURCE_CHANNELS
#define RUNS ((GROUP_X - 2 * HALO) / RUN)
// A gap after each run puts neighbouring runs in different banks.
#define SLOT(word) ((word) + (word) / RUN)
#define PITCH SLOT(GROUP_X)
// Neighbouring invocations take runs that lie one above the other, where that halves an image's store time.
#define STACK (TARGET_PATH != PATH_BUFFER && ROWS % 2 == 0 ? 2 : 1)

const Sample weights[RADIUS + 1] = {WEIGHTS};  // By distance.

// A word's samples, spread out so that their sums have room.
#if BLUR_BITS == 8
#define Spread uvec2
Spread spread(uint word) { return uvec2(word, word >> 8) & 0x00FF00FFu; }
Sample lane_of(Spread sums, int lane) { return field(sums[lane % 2], lane / 2, 16); }
#elif BLUR_BITS == 16
#if IS_FLOAT
#define Spread vec2
#else
#define Spread uvec2
#endif
Spread spread(uint word) { return Spread(decode(word & 0xFFFFu, 16), decode(word >> 16, 16)); }
Sample lane_of(Spread sums, int lane) { return sums[lane]; }
#else
#define Spread float
Spread spread(uint word) { return uintBitsToFloat(word); }
Sample lane_of(Spread sums, int lane) { return sums; }
#endif

shared Spread tile[ROWS * PITCH];
uniform int strip_rows;
// GROUP_X, hidden from the compiler. NVIDIA's would unroll the loop over jobs, then spill registers into the
// shared memory that GL is short of.
uniform uint group_size;

// Where an invocation's word comes from. One that holds several pixels can lie across a border. Its pixels
// are still neighbours, so `picks` finds each among those of `word` and the next, in four bits.
#define WORD_PIXELS ((32 + SOURCE_PIXEL_BITS - 1) / SOURCE_PIXEL_BITS)
#define IN_ORDER (0x3210u & ((1u << 4 * WORD_PIXELS) - 1u))

struct Column {
  int word;
  uint picks;
};

Column find_column(int word, int width) {
#if SOURCE_PIXEL_BITS >= 32
  int part = word & (SOURCE_PIXEL_BITS / 32 - 1);
  return Column(border((word - part) / (SOURCE_PIXEL_BITS / 32), width) * (SOURCE_PIXEL_BITS / 32) + part,
                IN_ORDER);
#else
  int xs[WORD_PIXELS];
  int least = width;
  for (int i = 0; i < WORD_PIXELS; ++i) {
    xs[i] = border(word * WORD_PIXELS + i, width);
    least = min(least, xs[i]);
  }
  Column column = Column(least / WORD_PIXELS, 0u);
  for (int i = 0; i < WORD_PIXELS; ++i) column.picks |= uint(xs[i] - column.word * WORD_PIXELS) << 4 * i;
  return column;
#endif
}

uint pick_pixels(uint first, uint second, uint picks) {
  uint word = 0u;
  for (int i = 0; i < WORD_PIXELS; ++i) {
    uint pick = field(picks, i, 4);
    word |= field(pick < WORD_PIXELS ? first : second, int(pick % WORD_PIXELS), SOURCE_PIXEL_BITS)
            << i * SOURCE_PIXEL_BITS;
  }
  return word;
}

// At borders too, all rows' loads are in flight at once. Otherwise those groups end long after the rest.
void load_rows(Column column, int top, inout uint words[ROWS]) {
  if (column.picks == IN_ORDER && top >= 0 && top + ROWS <= source_size.y) {
    for (int i = 0; i < ROWS; ++i) words[i] = load_word(column.word, top + i);
  } else {
    uint seconds[ROWS];
    for (int i = 0; i < ROWS; ++i) {
      int y = border(top + i, source_size.y);
      words[i] = load_word(column.word, y);
      if (WORD_PIXELS > 1) seconds[i] = load_word(min(column.word + 1, (source_size.x - 1) / WORD_PIXELS), y);
    }
    for (int i = 0; i < ROWS; ++i) {
      if (WORD_PIXELS > 1) words[i] = pick_pixels(words[i], seconds[i], column.picks);
    }
  }
}

void blur_run(int first_slot, int first_word, int y) {
  Total totals[RUN * LANES];
  for (int k = 0; k < RUN * LANES; ++k) totals[k] = Total(0);
  for (int word = 0; word < RUN + 2 * HALO; ++word) {
    Spread spread_sums = tile[first_slot + SLOT(word)];
    for (int lane = 0; lane < LANES; ++lane) {
      int index = word * LANES + lane;
      Total term = widen(lane_of(spread_sums, lane));
      for (int pixel = 0; pixel < RUN * LANES / CHANNELS; ++pixel) {
        int distance = abs(index / CHANNELS - HALO * LANES / CHANNELS - pixel);
        if (distance <= RADIUS)
          totals[pixel * CHANNELS + index % CHANNELS] += term * Weight(weights[min(distance, RADIUS)]);
      }
    }
  }

  for (int quad = 0; quad < RUN / 4; ++quad) {
    uvec4 words = uvec4(0);
    for (int i = 0; i < 4 * LANES; ++i) {
      words = with_field(words, i * BLUR_BITS, encode(round_total(totals[quad * 4 * LANES + i]), BLUR_BITS));
    }
    if ((first_word >> 2) + quad < quads_in_row(target_size.x, TARGET_PIXEL_BITS)) {
      store_quad((first_word >> 2) + quad, y, words);
    }
  }
}

void main() {
  int invocation = int(gl_LocalInvocationID.x);
  int left = int(gl_WorkGroupID.x) * RUNS * RUN;
  int row_words = 4 * quads_in_row(source_size.x, SOURCE_PIXEL_BITS);
  int top = int(gl_WorkGroupID.y) * strip_rows;
  int bottom = min(top + strip_rows, source_size.y);
  // Columns that no output needs repeat one that is cheap to load.
  Column column =
      find_column(left - HALO + invocation < row_words + HALO ? left - HALO + invocation : 0, source_size.x);

  Spread window[2 * RADIUS + ROWS];
  uint next[ROWS];
  for (int i = 0; i < ROWS; ++i) next[i] = 0u;
  for (int first = (2 * RADIUS + ROWS - 1) / ROWS * -ROWS + 2 * RADIUS; first < 2 * RADIUS; first += ROWS) {
    load_rows(column, top - RADIUS + first, next);
    for (int i = 0; i < ROWS; ++i) {
      if (first + i >= 0) window[max(first + i, 0)] = spread(next[i]);
    }
  }
  load_rows(column, top + RADIUS, next);

  for (int y = top; y < bottom; y += ROWS) {
    for (int i = 0; i < ROWS; ++i) window[2 * RADIUS + i] = spread(next[i]);
    // These loads are in flight during all of the arithmetic below.
    if (y + ROWS < bottom) load_rows(column, y + ROWS + RADIUS, next);

    for (int row = 0; row < ROWS; ++row) {
      Spread sum = window[row + RADIUS] * weights[0];
      for (int d = 1; d <= RADIUS; ++d)
        sum = ADD_PAIR(sum, window[row + RADIUS - d], window[row + RADIUS + d], weights[d]);
      tile[row * PITCH + SLOT(uint(invocation))] = sum;
    }
    for (int i = 0; i < 2 * RADIUS; ++i) window[i] = window[i + ROWS];
    barrier();

    for (uint job = invocation; job < ROWS * RUNS; job += group_size) {
      int row = int(job / (STACK * RUNS) * STACK + job % STACK);
      int run = int(job / STACK % RUNS);
      if (y + row < bottom && left + run * RUN < row_words)
        blur_run(row * PITCH + run * SLOT(RUN), left + run * RUN, y + row);
    }
    barrier();
  }
}
