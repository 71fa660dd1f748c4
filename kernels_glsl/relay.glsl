#version 430
// Two sides take turns to count a shared buffer up, and each notes when it does not find the number that the
// other should have left. With `spin`, the store comes late, so that a side that fails to wait reads too
// soon.
#include "samples.glsl"

layout(std430) buffer Data { uint data[]; };
// A tally is the turns taken, and how many of them found stale data.
layout(std430) buffer Tallies { uvec2 tallies[]; };
uniform uint count;
uniform uint stride;
uniform uint side;
uniform uint spin;

void main() {
  if (gl_GlobalInvocationID.x >= count) return;
  // One side starts where the other ends.
  uint i = side == 0u ? gl_GlobalInvocationID.x : count - 1u - gl_GlobalInvocationID.x;
  uvec2 tally = tallies[i];
  uint expected = 2u * tally.x + side;
  tallies[i] = tally + uvec2(1u, data[i * stride] != expected);

  uint busy = expected | 1u;  // It stays odd, which no compiler sees.
  for (uint turn = 0u; turn < spin; ++turn) busy = busy * busy + 2u * turn;
  data[i * stride] = expected + (busy != 2u ? 1u : 0u);
}
