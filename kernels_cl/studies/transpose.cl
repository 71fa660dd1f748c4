// Transposes a one-channel float image in squares of 32. Directly, the stores are a row apart; through a
// shared tile, both the loads and the stores are side by side.
#include "../samples.cl"
#include "../source.cl"
#include "../target.cl"

KERNEL transpose(SOURCE_PARAMETER, TARGET_PARAMETER) {
  local float tile[32][33];  // The spare column puts a column's pixels in different banks.
  const int2 corner = (int2)(get_group_id(0), get_group_id(1)) * 32;
  const int x = get_local_id(0);
  for (int y = get_local_id(1); y < 32; y += GROUP_Y) {
    const int2 p = corner + (int2)(x, y);
    if (p.x >= source_size.x || p.y >= source_size.y) continue;
    if (THROUGH_TILE) tile[y][x] = load_pixel(SOURCE, p).x;
    if (!THROUGH_TILE) store_pixel(TARGET, p.yx, load_pixel(SOURCE, p));
  }
#if THROUGH_TILE
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = get_local_id(1); y < 32; y += GROUP_Y) {
    const int2 p = corner.yx + (int2)(x, y);
    if (p.x < target_size.x && p.y < target_size.y) store_pixel(TARGET, p, (Pixel)tile[x][y]);
  }
#endif
}
