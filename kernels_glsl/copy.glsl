#version 430
// Moves 16 bytes to an invocation and does nothing else. No kernel that reads and writes an image can beat
// it.
#include "samples.glsl"
#include "source.glsl"
#include "target.glsl"

void main() {
  ivec2 p = position();
  if (p.x < quads_in_row(source_size.x, SOURCE_PIXEL_BITS) && p.y < source_size.y) {
    store_quad(p.x, p.y, load_quad(p.x, p.y));
  }
}
