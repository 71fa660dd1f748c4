// A group sums one cell: its invocations stride through it a quad at a time, with several loads in flight,
// and then fold their sums in shared memory. It is bound by reading the image.
#include "samples.cl"
#include "source.cl"
#include "target.cl"
#include "block_sum_cells.cl"
#include "walk.cl"

#define QUAD_SAMPLES (128 / SOURCE_BITS)

#if IS_FLOAT
typedef float Sum;
#define TO_SUM(value) (value)
#define ADD(a, b) ((a) + (b))
#else
typedef uint2 Sum;
#define TO_SUM(value) (uint2)(value, 0)
#define ADD(a, b) add_wide(a, b)
#endif

// Adds samples `first` to `last` of a quad, as far as it has them.
FUNCTION void add_quad(Sample sums[CHANNELS], uint4 quad, int first, int last) {
  if (first <= 0 && last >= QUAD_SAMPLES) {
#pragma unroll
    for (int i = 0; i < QUAD_SAMPLES; ++i) sums[i % CHANNELS] += sample_in(quad, i, SOURCE_BITS);
  } else {
#pragma unroll
    for (int i = 0; i < QUAD_SAMPLES; ++i)
      sums[i % CHANNELS] += i >= first && i < last ? sample_in(quad, i, SOURCE_BITS) : 0;
  }
}

KERNEL block_sum_groups(SOURCE_PARAMETER, TARGET_PARAMETER, const int cell_side, const int source_span,
                        const int target_span) {
  local Sum folded[CHANNELS][GROUP_X];
  const int lane = get_local_id(0);
  const int2 cell = (int2)(get_group_id(0), get_group_id(1));
  const int2 columns = cell_range(cell.x, cell_side, source_span, target_span, source_size.x);
  const int2 rows = cell_range(cell.y, cell_side, source_span, target_span, source_size.y);
#if SOURCE_PATH == PATH_BUFFER
  const int2 samples = columns * CHANNELS;
  const int first_quad = samples.x / QUAD_SAMPLES;
  const int width = (samples.y + QUAD_SAMPLES - 1) / QUAD_SAMPLES - first_quad;
#else
  const int width = quads_in_row(columns.y - columns.x, SOURCE_PIXEL_BITS);
#endif

  Sum sums[CHANNELS];
#pragma unroll
  for (int c = 0; c < CHANNELS; ++c) sums[c] = (Sum)0;
  const int2 stride = place_of(GROUP_X, width);
  int2 place = place_of(lane, width) + (int2)(0, rows.x);
  while (place.y < rows.y) {
    uint4 quads[LOADS];
    int2 valid[LOADS];
#pragma unroll
    for (int i = 0; i < LOADS; ++i) {
#if SOURCE_PATH == PATH_BUFFER
      quads[i] = load_quad(SOURCE, first_quad + place.x, min(place.y, rows.y - 1));
      valid[i] = place.y < rows.y ? samples - (first_quad + place.x) * QUAD_SAMPLES : (int2)0;
#else
      quads[i] = load_spaced(SOURCE, columns.x + place.x, min(place.y, rows.y - 1), width,
                             place.y < rows.y ? columns.y : 0);
      valid[i] = (int2)(0, QUAD_SAMPLES);
#endif
      place = advance(place, stride, width);
    }
    Sample partial[CHANNELS] = {0};
#pragma unroll
    for (int i = 0; i < LOADS; ++i) add_quad(partial, quads[i], valid[i].x, valid[i].y);
#pragma unroll
    for (int c = 0; c < CHANNELS; ++c) sums[c] = ADD(sums[c], TO_SUM(partial[c]));
  }

  for (int c = 0; c < CHANNELS; ++c) folded[c][lane] = sums[c];
  for (int distance = FOLD; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < distance && lane + distance < GROUP_X) {
      for (int c = 0; c < CHANNELS; ++c) folded[c][lane] = ADD(folded[c][lane], folded[c][lane + distance]);
    }
  }

  if (lane != 0) return;
#if IS_FLOAT
  store_pixel(
      TARGET, cell,
      (Pixel)(folded[0][0], folded[1 % CHANNELS][0], folded[2 % CHANNELS][0], folded[3 % CHANNELS][0]));
#else
  for (int c = 0; c < CHANNELS; ++c)
    store_pixel(TARGET, (int2)(cell.x * CHANNELS + c, cell.y), (Pixel)(folded[c][0], 0, 0));
#endif
}
