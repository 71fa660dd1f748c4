// How samples lie in memory. A word is 32 bits and a quad is four words. Integer samples are never
// normalized, so all arithmetic on them is exact.

// GLSL has no standard way to ask for unrolling, and other compilers ignore this one. NVIDIA's unrolls only
// loops whose condition is the bare counter against a constant; any other loop puts the arrays that it
// indexes in local memory. It also turns an early return into a loop, so hot functions have one exit.
#pragma optionNV(unroll all)

#if IS_FLOAT
#define Sample float
#define Pixel vec4
#else
#define Sample uint
#define Pixel uvec4
#endif

// One study tries others.
#ifndef RESTRICT
#define READ_QUALIFIER readonly
#define WRITE_QUALIFIER writeonly
#define RESTRICT restrict
#endif

// Most kernels serve as a compute shader and as a fragment shader. Only the former has groups.
#ifdef GROUP_X
layout(local_size_x = GROUP_X, local_size_y = GROUP_Y) in;
ivec2 position() { return ivec2(gl_GlobalInvocationID.xy); }
#elif !defined(VERTEX_STAGE)
ivec2 position() { return ivec2(gl_FragCoord.xy); }
#endif

int quads_in_row(int width, int pixel_bits) { return (width * pixel_bits + 127) >> 7; }

// Field `index` of a word that is cut into fields of `bits`.
uint field(uint word, int index, int bits) {
  return bits >= 32 ? word : (word >> (index * bits)) & ((1u << (bits & 31)) - 1u);
}

#if IS_FLOAT
Sample decode(uint code, int bits) { return bits == 32 ? uintBitsToFloat(code) : unpackHalf2x16(code).x; }
uint encode(Sample value, int bits) {
  return bits == 32 ? floatBitsToUint(value) : packHalf2x16(vec2(value, 0));
}
#else
Sample decode(uint code, int bits) { return code; }
uint encode(Sample value, int bits) { return value; }
#endif

Sample sample_in(uvec4 quad, int index, int bits) {
  return decode(field(quad[index * bits / 32], index % (32 / bits), bits), bits);
}

// Adds a field to a quad that has none there yet. Its bits must not straddle words.
uvec4 with_field(uvec4 quad, int first_bit, uint code) {
  quad[first_bit / 32] |= code << (first_bit % 32);
  return quad;
}

Pixel unpack_pixel(uvec4 raw, int channels, int bits) {
  Pixel pixel = Pixel(0);
  for (int c = 0; c < 4; ++c) {
    if (c < channels) pixel[c] = sample_in(raw, c, bits);
  }
  return pixel;
}

uvec4 pack_pixel(Pixel pixel, int channels, int bits) {
  uvec4 raw = uvec4(0);
  for (int c = 0; c < 4; ++c) {
    if (c < channels) raw = with_field(raw, c * bits, encode(pixel[c], bits));
  }
  return raw;
}
