#version 430
// A group sums one cell: its invocations stride through it a quad at a time, with several loads in flight,
// and then fold their sums in shared memory. It is bound by reading the image.
#include "samples.glsl"
#include "source.glsl"
#include "target.glsl"
#include "block_sum_cells.glsl"
#include "walk.glsl"

#define QUAD_SAMPLES (128 / SOURCE_BITS)

#if IS_FLOAT
#define Sum float
#define TO_SUM(value) (value)
#define ADD(a, b) ((a) + (b))
#else
#define Sum uvec2
#define TO_SUM(value) uvec2(value, 0)
#define ADD(a, b) add_wide(a, b)
#endif

shared Sum folded[CHANNELS][GROUP_X];

// Adds samples `first` to `last` of a quad, as far as it has them.
void add_quad(inout Pixel sums, uvec4 quad, int first, int last) {
  if (first <= 0 && last >= QUAD_SAMPLES) {
    for (int i = 0; i < QUAD_SAMPLES; ++i) sums[i % CHANNELS] += sample_in(quad, i, SOURCE_BITS);
  } else {
    for (int i = 0; i < QUAD_SAMPLES; ++i)
      sums[i % CHANNELS] += i >= first && i < last ? sample_in(quad, i, SOURCE_BITS) : Sample(0);
  }
}

void main() {
  int lane = int(gl_LocalInvocationID.x);
  ivec2 cell = ivec2(gl_WorkGroupID.xy);
  ivec2 columns = cell_range(cell.x, source_size.x);
  ivec2 rows = cell_range(cell.y, source_size.y);
#if SOURCE_PATH == PATH_BUFFER
  ivec2 samples = columns * CHANNELS;
  int first_quad = samples.x / QUAD_SAMPLES;
  int width = (samples.y + QUAD_SAMPLES - 1) / QUAD_SAMPLES - first_quad;
#else
  int width = quads_in_row(columns.y - columns.x, SOURCE_PIXEL_BITS);
#endif

  Sum sums[CHANNELS];
  for (int c = 0; c < CHANNELS; ++c) sums[c] = Sum(0);
  ivec2 stride = place_of(GROUP_X, width);
  ivec2 place = place_of(lane, width) + ivec2(0, rows.x);
  while (place.y < rows.y) {
    uvec4 quads[LOADS];
    ivec2 valid[LOADS];
    for (int i = 0; i < LOADS; ++i) {
#if SOURCE_PATH == PATH_BUFFER
      quads[i] = load_quad(first_quad + place.x, min(place.y, rows.y - 1));
      valid[i] = place.y < rows.y ? samples - (first_quad + place.x) * QUAD_SAMPLES : ivec2(0);
#else
      quads[i] =
          load_spaced(columns.x + place.x, min(place.y, rows.y - 1), width, place.y < rows.y ? columns.y : 0);
      valid[i] = ivec2(0, QUAD_SAMPLES);
#endif
      place = advance(place, stride, width);
    }
    Pixel partial = Pixel(0);
    for (int i = 0; i < LOADS; ++i) add_quad(partial, quads[i], valid[i].x, valid[i].y);
    for (int c = 0; c < CHANNELS; ++c) sums[c] = ADD(sums[c], TO_SUM(partial[c]));
  }

  for (int c = 0; c < CHANNELS; ++c) folded[c][lane] = sums[c];
  for (int distance = FOLD; distance > 0; distance /= 2) {
    barrier();
    if (lane < distance && lane + distance < GROUP_X) {
      for (int c = 0; c < CHANNELS; ++c) folded[c][lane] = ADD(folded[c][lane], folded[c][lane + distance]);
    }
  }

  if (lane != 0) return;
#if IS_FLOAT
  store_pixel(cell,
              Pixel(folded[0][0], folded[1 % CHANNELS][0], folded[2 % CHANNELS][0], folded[3 % CHANNELS][0]));
#else
  for (int c = 0; c < CHANNELS; ++c)
    store_pixel(ivec2(cell.x * CHANNELS + c, cell.y), Pixel(folded[c][0], 0, 0));
#endif
}
