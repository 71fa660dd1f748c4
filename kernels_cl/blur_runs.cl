// Two passes down the columns, each written transposed. An invocation makes a run of RUN outputs, so each
// pixel that it loads serves RUN taps, and its neighbours always load the pixels next to it. It needs no
// shared memory, so it serves any radius.
#include "samples.cl"
#include "source.cl"
#include "target.cl"
#include "blur_arithmetic.cl"
#include "blur_pass.cl"

KERNEL blur_runs(SOURCE_PARAMETER, TARGET_PARAMETER, WEIGHTS_PARAMETER) {
  const int x = position().x;
  const int top = position().y * RUN;
  if (x >= source_size.x || top >= source_size.y) return;

  Sum sums[RUN][4];
  Weight weights[RUN];
#pragma unroll
  for (int k = 0; k < RUN; ++k) {
    sums[k][0] = sums[k][1] = sums[k][2] = sums[k][3] = (Sum)0;
    weights[k] = 0;
  }

  for (int first = 0; first < 2 * radius + RUN; first += BATCH) {
    Pixel pixels[BATCH];
    const int y = top - radius + first;
    if (y >= 0 && y + BATCH <= source_size.y) {
#pragma unroll
      for (int i = 0; i < BATCH; ++i) pixels[i] = load_pixel(SOURCE, (int2)(x, y + i));
    } else {
#pragma unroll
      for (int i = 0; i < BATCH; ++i) pixels[i] = load_pixel(SOURCE, (int2)(x, border(y + i, source_size.y)));
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
#pragma unroll
      for (int k = RUN - 1; k >= 0; --k) {
        weights[k] = k == 0 ? WEIGHT_AT(first + i - radius) : weights[max(k - 1, 0)];
        if (IS_FLOAT && weights[k] == 0) continue;  // Zero times infinity would be NaN.
#pragma unroll
        for (int c = 0; c < SOURCE_CHANNELS; ++c) sums[k][c] += TERM(COMPONENT(pixels[i], c)) * weights[k];
      }
    }
  }

#pragma unroll
  for (int k = 0; k < RUN; ++k) {
    if (top + k < source_size.y) store_pixel(TARGET, (int2)(top + k, x), FINISH_PIXEL(sums[k]));
  }
}
