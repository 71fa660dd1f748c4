#version 430
// After the advice: the table is cleared first, and each group takes a few rows.

#define ROWS 2

layout(local_size_x = 256) in;
layout(r8ui) readonly uniform uimage2D image;
layout(std430) buffer Histogram { uint counts[]; };

shared uint table[256];

void main() {
  ivec2 size = imageSize(image);
  int lane = int(gl_LocalInvocationID.x);
  table[lane] = 0u;
  barrier();

  int top = int(gl_WorkGroupID.y) * ROWS;
  for (int y = top; y < min(top + ROWS, size.y); ++y) {
    for (int x = lane; x < size.x; x += 256) atomicAdd(table[imageLoad(image, ivec2(x, y)).r], 1u);
  }
  barrier();
  if (table[lane] != 0u) atomicAdd(counts[lane], table[lane]);
}
