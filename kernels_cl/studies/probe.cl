// A kernel whose every cost can be dialled: the greatest of the pixels within REACH, stirred WORK times.
// Columns take one of two ways of stirring, in stripes that are `stripe` wide.
#include "../samples.cl"
#include "../source.cl"
#include "../target.cl"

FUNCTION int2 own_pixel(void) {
  if (!REMAP) return position();
  // A row of 64 invocations takes a square of 8x8.
  return (int2)(get_group_id(0) * 8 + get_local_id(0) % 8, get_group_id(1) * 8 + get_local_id(0) / 8);
}

KERNEL probe(SOURCE_PARAMETER, TARGET_PARAMETER, const int stripe) {
  const int2 p = own_pixel();
  if (p.x >= target_size.x || p.y >= target_size.y) return;

  Pixel pixel = load_pixel(SOURCE, p);
#pragma unroll
  for (int i = 0; i < (2 * REACH + 1) * (2 * REACH + 1); ++i) {
    const int2 offset = (int2)(i % (2 * REACH + 1), i / (2 * REACH + 1)) - REACH;
    if (offset.x != 0 || offset.y != 0)
      pixel = max(pixel, load_pixel(SOURCE, clamp(p + offset, (int2)0, source_size - 1)));
  }
#if WORK > 0
  uint word = pack_pixel(pixel, 4, 8).x;
  if ((p.x & stripe) == 0) {
    for (int i = 0; i < WORK; ++i) word = (word ^ word >> 15) * 0x2C1B3C6Du;
  } else {
    for (int i = 0; i < WORK; ++i) word = word * 0x297A2D39u ^ word >> 13;
  }
  pixel = unpack_pixel((uint4)word, 4, 8);
#endif
  if (STORE) store_pixel(TARGET, p, pixel);
}
