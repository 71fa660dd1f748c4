// One pass of the textbook blur of a one-channel float image: a group loads its pixels and their halo into
// shared memory, and each invocation sums from there. Its faults can be switched on.
#include "../samples.cl"
#include "../source.cl"
#include "../target.cl"
#include "../blur_arithmetic.cl"

#define TILE_X (GROUP_X + (SECOND_PASS ? 0 : 2 * RADIUS))
#define TILE_Y (GROUP_Y + (SECOND_PASS ? 2 * RADIUS : 0))
// With columns 64 words apart, a row's pixels all lie in one bank.
#define SLOT(p) (start + (CONFLICTED ? (p).x * 64 + (p).y : (p).y * TILE_X + (p).x))

constant float weights[RADIUS + 1] = {WEIGHTS};

// `start` is 0, but hides from the compiler how little of the tile is used.
KERNEL blur_tiled(SOURCE_PARAMETER, TARGET_PARAMETER, const float sigma, const int start) {
  local float tile[TILE_WORDS];
  const int2 along = SECOND_PASS ? (int2)(0, 1) : (int2)(1, 0);
  const int2 own = (int2)(get_local_id(0), get_local_id(1));
  const int2 corner = position() - own - RADIUS * along;
  for (int i = own.y * GROUP_X + own.x; i < TILE_X * TILE_Y; i += GROUP_X * GROUP_Y) {
    const int2 at = (int2)(i % TILE_X, i / TILE_X);
    tile[SLOT(at)] = load_pixel(SOURCE, (int2)(border(corner.x + at.x, source_size.x),
                                               border(corner.y + at.y, source_size.y)))
                         .x;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  float sum = 0;
  float total = 0;
#pragma unroll
  for (int d = -RADIUS; d <= RADIUS; ++d) {
    const float weight = COMPUTED ? exp(-0.5f * d * d / (sigma * sigma)) : weights[abs(d)];
    sum += tile[SLOT(own + (RADIUS + d) * along)] * weight;
    total += weight;
  }
  const int2 p = position();
  if (p.x < target_size.x && p.y < target_size.y)
    store_pixel(TARGET, p, (Pixel)(COMPUTED ? sum / total : sum));
}
