#version 430
// One link of a chain of passes: an invocation sums one cell. Small steps take many passes, and large
// ones leave few invocations, each far from its neighbours in memory.
#include "samples.glsl"
#include "source.glsl"
#include "target.glsl"
#include "block_sum_cells.glsl"

Pixel load_term(int x, int y, int channel) {
  Pixel pixel = load_pixel(ivec2(WIDE_SOURCE != 0 ? x * CHANNELS + channel : x, y));
  return WIDE_TARGET != 0 && WIDE_SOURCE == 0 ? Pixel(pixel[channel], 0, 0, 0) : pixel;
}

Pixel add(Pixel a, Pixel b) {
#if WIDE_TARGET
  return Pixel(add_wide(a.xy, b.xy), 0, 0);
#else
  return a + b;
#endif
}

void main() {
  ivec2 p = position();
  if (p.x >= target_size.x || p.y >= target_size.y) return;

  const int per_cell = WIDE_TARGET != 0 ? CHANNELS : 1;
  ivec2 columns = cell_range(p.x / per_cell, source_size.x / (WIDE_SOURCE != 0 ? CHANNELS : 1));
  ivec2 rows = cell_range(p.y, source_size.y);
  Pixel sum = Pixel(0);
  for (int y = rows.x; y < rows.y; ++y) {
    Pixel row_sum = Pixel(0);  // Short sums lose less in floats.
    for (int x = columns.x; x < columns.y; ++x) row_sum = add(row_sum, load_term(x, y, p.x % per_cell));
    sum = add(sum, row_sum);
  }
  store_pixel(p, sum);
}
