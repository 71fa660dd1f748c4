#version 430
// Two passes down the columns, each written transposed. An invocation makes a run of RUN outputs, so each
// pixel that it loads serves RUN taps, and its neighbours always load the pixels next to it. It needs no
// shared memory, so it serves any radius, and a fragment shader can do it with image stores.
#include "samples.glsl"
#include "source.glsl"
#include "target.glsl"
#include "blur_arithmetic.glsl"
#include "blur_pass.glsl"

void main() {
  int x = position().x;
  int top = position().y * RUN;
  if (x >= source_size.x || top >= source_size.y) return;

  Sum sums[RUN][4];
  Weight weights[RUN];
  for (int k = 0; k < RUN; ++k) {
    sums[k][0] = sums[k][1] = sums[k][2] = sums[k][3] = Sum(0);
    weights[k] = Weight(0);
  }

  for (int first = 0; first < 2 * radius + RUN; first += BATCH) {
    Pixel pixels[BATCH];
    int y = top - radius + first;
    if (y >= 0 && y + BATCH <= source_size.y) {
      for (int i = 0; i < BATCH; ++i) pixels[i] = load_pixel(ivec2(x, y + i));
    } else {
      for (int i = 0; i < BATCH; ++i) pixels[i] = load_pixel(ivec2(x, border(y + i, source_size.y)));
    }
    for (int i = 0; i < BATCH; ++i) {
      for (int k = RUN - 1; k >= 0; --k) {
        weights[k] = k == 0 ? WEIGHT_AT(first + i - radius) : weights[max(k - 1, 0)];
        if (IS_FLOAT == 0 || weights[k] != Weight(0)) {  // Zero times infinity would be NaN.
          for (int c = 0; c < SOURCE_CHANNELS; ++c) sums[k][c] += TERM(pixels[i][c]) * weights[k];
        }
      }
    }
  }

  for (int k = 0; k < RUN; ++k) {
    if (top + k < source_size.y) store_pixel(ivec2(top + k, x), FINISH_PIXEL(sums[k]));
  }
}
