// A pass sums cells of `cell_side` x `cell_side` of its source. Cells never cross a block's edge: a block is
// `source_span` wide in the source, and `target_span` wide in the target. Integer sums that may pass 32
// bits are "wide": each channel is a pixel of its own, with the low and the high word.

uniform int cell_side;
uniform int source_span;
uniform int target_span;

// The first source position of a cell along one axis, and the one past its last.
ivec2 cell_range(int cell, int length) {
  int block_start = cell / target_span * source_span;
  int first = block_start + cell % target_span * cell_side;
  return ivec2(first, min(min(first + cell_side, block_start + source_span), length));
}

uvec2 add_wide(uvec2 a, uvec2 b) {
  uint low = a.x + b.x;
  return uvec2(low, a.y + b.y + (low < a.x ? 1u : 0u));
}
