// The textbook histogram: a group counts one tile of the image into a plain shared table. With small tiles,
// clearing and adding up the tables is most of the work; with one tile, one compute unit does all of it.
#include "../samples.cl"
#include "../source.cl"
#include "../histogram_bins.cl"

#define COUNTS ((BINS + 1) * SOURCE_CHANNELS)

KERNEL histogram_tiles(SOURCE_PARAMETER, global uint* Counts, const int2 tile) {
  local uint table[COUNTS];
  const int lane = get_local_id(1) * GROUP_X + get_local_id(0);
  for (int i = lane; i < COUNTS; i += GROUP_X * GROUP_Y) table[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const int2 corner = (int2)(get_group_id(0), get_group_id(1)) * tile;
  const int2 end = min(corner + tile, source_size);
  for (int y = corner.y + get_local_id(1); y < end.y; y += GROUP_Y) {
    for (int x = corner.x + get_local_id(0); x < end.x; x += GROUP_X) {
      const Pixel pixel = load_pixel(SOURCE, (int2)(x, y));
#pragma unroll
      for (int c = 0; c < SOURCE_CHANNELS; ++c)
        atomic_inc(&table[bin_of(COMPONENT(pixel, c)) * SOURCE_CHANNELS + c]);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = lane; i < COUNTS; i += GROUP_X * GROUP_Y) {
    if (table[i] != 0) atomic_add(&Counts[i], table[i]);
  }
}
