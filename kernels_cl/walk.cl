// Steps through a rectangle of quads in reading order, many at a time, without dividing at each step.

FUNCTION int2 place_of(int index, int width) { return (int2)(index % width, index / width); }

FUNCTION int2 advance(int2 place, int2 stride, int width) {
  place += stride;
  return place.x >= width ? (int2)(place.x - width, place.y + 1) : place;
}
