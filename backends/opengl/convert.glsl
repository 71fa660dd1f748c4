#version 430
// Copies bare bits between a texture and a buffer. An invocation takes a pixel, or a word of smaller pixels.

layout(local_size_x = 64, local_size_y = 4) in;
layout(FORMAT) restrict uniform uimage2D image;
layout(std430) restrict buffer Rows { uint words[]; };
uniform ivec2 units;
uniform int stride;  // In words.

const int pixels_in_word = max(32 / PIXEL_BITS, 1);
const int words_in_pixel = max(PIXEL_BITS / 32, 1);
const uint pixel_mask = 0xFFFFFFFFu >> max(32 - PIXEL_BITS, 0);

// Outside the image, a load gives zero and a store does nothing.
void main() {
  ivec2 unit = ivec2(gl_GlobalInvocationID.xy);
  if (unit.x >= units.x || unit.y >= units.y) return;
  int first = unit.y * stride + unit.x * words_in_pixel;
  uvec4 bits = uvec4(0);
#if TO_BUFFER
  for (int i = 0; i < pixels_in_word; ++i) {
    bits |= imageLoad(image, ivec2(unit.x * pixels_in_word + i, unit.y)) << (i * PIXEL_BITS);
  }
  for (int i = 0; i < words_in_pixel; ++i) words[first + i] = bits[i];
#else
  for (int i = 0; i < words_in_pixel; ++i) bits[i] = words[first + i];
  for (int i = 0; i < pixels_in_word; ++i) {
    imageStore(image, ivec2(unit.x * pixels_in_word + i, unit.y), bits >> (i * PIXEL_BITS) & pixel_mask);
  }
#endif
}
