// A pass sums cells of `cell_side` x `cell_side` of its source. Cells never cross a block's edge: a block is
// `source_span` wide in the source, and `target_span` wide in the target. Integer sums that may pass 32
// bits are "wide": each channel is a pixel of its own, with the low and the high word.

// The first source position of a cell along one axis, and the one past its last.
FUNCTION int2 cell_range(int cell, int cell_side, int source_span, int target_span, int length) {
  const int block_start = cell / target_span * source_span;
  const int first = block_start + cell % target_span * cell_side;
  return (int2)(first, min(min(first + cell_side, block_start + source_span), length));
}

FUNCTION uint2 add_wide(uint2 a, uint2 b) {
  const uint low = a.x + b.x;
  return (uint2)(low, a.y + b.y + (low < a.x ? 1 : 0));
}
