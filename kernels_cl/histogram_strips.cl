// A histogram shaped for CPUs. A group of one counts a strip of rows into a table of its own, with no
// atomics. Neighbouring samples go to different WAYS, so that equal ones do not wait for each other.
// With one way, a group counts one channel, so that the largest tables fit too.
#include "samples.cl"
#include "source.cl"
#include "rows.cl"
#include "histogram_bins.cl"

#define CHANNELS (WAYS == 1 ? 1 : SOURCE_CHANNELS)  // That a group counts.
#define STRIDE (SOURCE_CHANNELS / CHANNELS)
#define BIN_AT(i) bin_of(sample_at(row, (i) * STRIDE + channel))

KERNEL histogram_strips(SOURCE_PARAMETER, global uint* Counts, const int strip_rows) {
  local uint table[WAYS][BINS + 1];
  for (int way = 0; way < WAYS; ++way) {
    for (int bin = 0; bin <= BINS; ++bin) table[way][bin] = 0;
  }

  const int row_samples = source_size.x * CHANNELS;
  const int channel = STRIDE == 1 ? 0 : position().y;
  const int top = position().x * strip_rows;
  for (int y = top; y < min(top + strip_rows, source_size.y); ++y) {
    global const uint* row = source_row(SOURCE, y);
    int first = 0;
    for (; first + 16 <= row_samples; first += 16) {
#pragma unroll
      for (int i = 0; i < 16; ++i) ++table[i % WAYS][BIN_AT(first + i)];
    }
    for (; first < row_samples; ++first) ++table[first % WAYS][BIN_AT(first)];
  }

  for (int index = 0; index < (BINS + 1) * CHANNELS; ++index) {
    uint count = 0;
    for (int way = index % CHANNELS; way < WAYS; way += CHANNELS) count += table[way][index / CHANNELS];
    if (count != 0) atomic_add(&Counts[index * STRIDE + channel], count);
  }
}
