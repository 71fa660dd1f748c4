// One link of a chain of passes: an invocation sums one cell. Small steps take many passes, and large
// ones leave few invocations, each far from its neighbours in memory.
#include "samples.cl"
#include "source.cl"
#include "target.cl"
#include "block_sum_cells.cl"

FUNCTION Pixel load_term(SOURCE_PARAMETER, int x, int y, int channel) {
  const Pixel pixel = load_pixel(SOURCE, (int2)(WIDE_SOURCE ? x * CHANNELS + channel : x, y));
  return WIDE_TARGET && !WIDE_SOURCE ? (Pixel)(COMPONENT(pixel, channel), 0, 0, 0) : pixel;
}

FUNCTION Pixel add(Pixel a, Pixel b) {
#if WIDE_TARGET
  return (Pixel)(add_wide(a.xy, b.xy), 0, 0);
#else
  return a + b;
#endif
}

KERNEL block_sum_chain(SOURCE_PARAMETER, TARGET_PARAMETER, const int cell_side, const int source_span,
                       const int target_span) {
  const int2 p = position();
  if (p.x >= target_size.x || p.y >= target_size.y) return;

  const int per_cell = WIDE_TARGET ? CHANNELS : 1;
  const int2 columns = cell_range(p.x / per_cell, cell_side, source_span, target_span,
                                  source_size.x / (WIDE_SOURCE ? CHANNELS : 1));
  const int2 rows = cell_range(p.y, cell_side, source_span, target_span, source_size.y);
  Pixel sum = 0;
  for (int y = rows.x; y < rows.y; ++y) {
    Pixel row_sum = 0;  // Short sums lose less in floats.
    for (int x = columns.x; x < columns.y; ++x)
      row_sum = add(row_sum, load_term(SOURCE, x, y, p.x % per_cell));
    sum = add(sum, row_sum);
  }
  store_pixel(TARGET, p, sum);
}
