// Steps through a rectangle of quads in reading order, many at a time, without dividing at each step.

FUNCTION int2 place_of(int index, int width) { return (int2)(index % width, index / width); }

FUNCTION int2 advance(int2 place, int2 stride, int width) {
  place += stride;
  return place.x >= width ? (int2)(place.x - width, place.y + 1) : place;
}

#if SOURCE_PATH != PATH_BUFFER
// A quad of pixels that lie `spacing` apart, with zeros for those from `end` on. An image is read up to
// three times as fast when neighbouring lanes take neighbouring pixels.
FUNCTION uint4 load_spaced(SOURCE_PARAMETER, int x, int y, int spacing, int end) {
  uint4 quad = 0;
#pragma unroll
  for (int i = 0; i < 128 / SOURCE_PIXEL_BITS; ++i) {
    const uint4 raw = load_raw(SOURCE, (int2)(x + i * spacing, y)) * (uint)(x + i * spacing < end);
#pragma unroll
    for (int word = 0; word < (SOURCE_PIXEL_BITS + 31) / 32; ++word)
      quad = with_field(quad, i * SOURCE_PIXEL_BITS + 32 * word, COMPONENT(raw, word));
  }
  return quad;
}
#endif
