#version 430
// A first histogram: one group walks the image row by row.

layout(local_size_x = 256) in;
layout(r8ui) readonly uniform uimage2D image;
layout(std430) buffer Histogram { uint counts[]; };

shared uint table[256];

void main() {
  ivec2 size = imageSize(image);
  int lane = int(gl_LocalInvocationID.x);
  for (int y = 0; y < size.y; ++y) {
    for (int x = lane; x < size.x; x += 256) atomicAdd(table[imageLoad(image, ivec2(x, y)).r], 1u);
  }
  barrier();
  counts[lane] = table[lane];
}
