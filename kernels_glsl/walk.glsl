// Steps through a rectangle of quads in reading order, many at a time, without dividing at each step.

ivec2 place_of(int index, int width) { return ivec2(index % width, index / width); }

ivec2 advance(ivec2 place, ivec2 stride, int width) {
  place += stride;
  return place.x >= width ? ivec2(place.x - width, place.y + 1) : place;
}

#if SOURCE_PATH != PATH_BUFFER
// A quad of pixels that lie `spacing` apart, with zeros for those from `end` on. A texture is read up to
// three times as fast when neighbouring lanes take neighbouring pixels.
uvec4 load_spaced(int x, int y, int spacing, int end) {
  uvec4 quad = uvec4(0);
  for (int i = 0; i < 128 / SOURCE_PIXEL_BITS; ++i) {
    uvec4 raw = load_raw(ivec2(x + i * spacing, y)) * uint(x + i * spacing < end);
    for (int word = 0; word < (SOURCE_PIXEL_BITS + 31) / 32; ++word)
      quad = with_field(quad, i * SOURCE_PIXEL_BITS + 32 * word, raw[word]);
  }
  return quad;
}
#endif
