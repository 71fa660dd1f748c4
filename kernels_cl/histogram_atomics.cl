// One atomic add to the result for each sample. It is the simplest way, and the slowest where many
// samples are alike, since adds to one address queue up.
#include "samples.cl"
#include "source.cl"
#include "histogram_bins.cl"

KERNEL histogram_atomics(SOURCE_PARAMETER, global uint* Counts) {
  const int2 p = position();
  if (p.x >= source_size.x || p.y >= source_size.y) return;

  const Pixel pixel = load_pixel(SOURCE, p);
#pragma unroll
  for (int c = 0; c < SOURCE_CHANNELS; ++c)
    atomic_inc(&Counts[bin_of(COMPONENT(pixel, c)) * SOURCE_CHANNELS + c]);
}
