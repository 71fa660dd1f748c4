// Steps through a rectangle of quads in reading order, many at a time, without dividing at each step.

ivec2 place_of(int index, int width) { return ivec2(index % width, index / width); }

ivec2 advance(ivec2 place, ivec2 stride, int width) {
  place += stride;
  return place.x >= width ? ivec2(place.x - width, place.y + 1) : place;
}
