// Two sides take turns to count a shared buffer up, and each notes when it does not find the number that the
// other should have left. With `spin`, the store comes late, so that a side that fails to wait reads too
// soon.
#include "samples.cl"

// A tally is the turns taken, and how many of them found stale data.
KERNEL relay(global uint* Data, global uint2* Tallies, const uint count, const uint stride, const uint side,
             const uint spin) {
  if (get_global_id(0) >= count) return;
  // One side starts where the other ends.
  const uint i = side == 0 ? get_global_id(0) : count - 1 - get_global_id(0);
  const uint2 tally = Tallies[i];
  const uint expected = 2 * tally.x + side;
  Tallies[i] = tally + (uint2)(1, Data[i * stride] != expected);

  uint busy = expected | 1;  // It stays odd, which no compiler sees.
  for (uint turn = 0; turn < spin; ++turn) busy = busy * busy + 2 * turn;
  Data[i * stride] = expected + (busy != 2 ? 1 : 0);
}
