// A block sum shaped for CPUs. A group of one takes `strip_cells` cells side by side: it adds their rows up
// into a line, 16 samples at a time, and then each cell's part of that line. A cell's sum fits in 32 bits.
#include "samples.cl"
#include "source.cl"
#include "target.cl"
#include "rows.cl"
#include "block_sum_cells.cl"

#define COLUMNS_OF(cell) (cell_range(cell, cell_side, source_span, target_span, source_size.x) * CHANNELS)

KERNEL block_sum_strips(SOURCE_PARAMETER, TARGET_PARAMETER, const int cell_side, const int source_span,
                        const int target_span, const int strip_cells) {
  const int first = position().x * strip_cells;
  const int end = min(first + strip_cells, target_size.x / (WIDE_TARGET ? CHANNELS : 1));
  const int left = COLUMNS_OF(first).x;
  const int samples = COLUMNS_OF(end - 1).y - left;
  const int2 rows = cell_range(position().y, cell_side, source_span, target_span, source_size.y);

  Samples vectors[SPAN / 16];
  Sample* line = (Sample*)vectors;
  for (int i = 0; i < samples; i += 16) vectors[i / 16] = 0;
  for (int y = rows.x; y < rows.y; ++y) {
    global const uint* row = source_row(SOURCE, y);
    int i = 0;
    for (; i + 16 <= samples; i += 16) vectors[i / 16] += samples_at(row, left + i);
    for (; i < samples; ++i) line[i] += sample_at(row, left + i);
  }

  for (int cell = first; cell < end; ++cell) {
    const int2 part = COLUMNS_OF(cell) - left;
    Pixel sum = 0;
    for (int i = part.x; i < part.y; i += CHANNELS) {
      sum += (Pixel)(line[i], line[i + 1 % CHANNELS], line[i + 2 % CHANNELS], line[i + 3 % CHANNELS]);
    }
#if WIDE_TARGET
#pragma unroll
    for (int c = 0; c < CHANNELS; ++c)
      store_pixel(TARGET, (int2)(cell * CHANNELS + c, position().y), (Pixel)(COMPONENT(sum, c), 0, 0, 0));
#else
    store_pixel(TARGET, (int2)(cell, position().y), sum);
#endif
  }
}
