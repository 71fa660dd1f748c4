// Moves 16 bytes to an invocation and does nothing else. No kernel that reads and writes an image can beat
// it.
#include "samples.cl"
#include "source.cl"
#include "target.cl"

KERNEL copy(SOURCE_PARAMETER, TARGET_PARAMETER) {
  const int2 p = position();
  if (p.x < quads_in_row(source_size.x, SOURCE_PIXEL_BITS) && p.y < source_size.y) {
    store_quad(TARGET, p.x, p.y, load_quad(SOURCE, p.x, p.y));
  }
}
