// How samples lie in memory. A word is 32 bits and a quad is four words. Integer samples are never
// normalized, so all arithmetic on them is exact.

#if IS_FLOAT
typedef float Sample;
typedef float4 Pixel;
#else
typedef uint Sample;
typedef uint4 Pixel;
#endif

// One study tries others.
#ifndef RESTRICT
#define READ_QUALIFIER const
#define WRITE_QUALIFIER
#define RESTRICT restrict
#endif

#define FUNCTION static inline __attribute__((always_inline))
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void
#define COMPONENT(v, i) ((i) == 0 ? (v).x : (i) == 1 ? (v).y : (i) == 2 ? (v).z : (v).w)

FUNCTION int2 position(void) { return (int2)(get_global_id(0), get_global_id(1)); }

FUNCTION int quads_in_row(int width, int pixel_bits) { return (width * pixel_bits + 127) / 128; }

// Field `index` of a word that is cut into fields of `bits`.
FUNCTION uint field(uint word, int index, int bits) {
  return bits >= 32 ? word : (word >> (index * bits)) & ((1u << (bits & 31)) - 1u);
}

FUNCTION Sample decode(uint code, int bits) {
#if IS_FLOAT
  const ushort narrow = code;
  return bits == 32 ? as_float(code) : vload_half(0, (const half*)&narrow);
#else
  return code;
#endif
}

FUNCTION uint encode(Sample value, int bits) {
#if IS_FLOAT
  if (bits == 32) return as_uint(value);
  ushort narrow;
  vstore_half(value, 0, (half*)&narrow);
  return narrow;
#else
  return value;
#endif
}

FUNCTION Sample sample_in(uint4 quad, int index, int bits) {
  return decode(field(COMPONENT(quad, index * bits / 32), index % (32 / bits), bits), bits);
}

// Adds a field to a quad that has none there yet. Its bits must not straddle words.
FUNCTION uint4 with_field(uint4 quad, int first_bit, uint code) {
  const uint shifted = code << (first_bit % 32);
  const int word = first_bit / 32;
  return quad | (uint4)(word == 0 ? shifted : 0, word == 1 ? shifted : 0, word == 2 ? shifted : 0,
                        word == 3 ? shifted : 0);
}

FUNCTION Pixel unpack_pixel(uint4 raw, int channels, int bits) {
  Pixel pixel = (Pixel)(sample_in(raw, 0, bits), 0, 0, 0);
  if (channels >= 2) pixel.y = sample_in(raw, 1, bits);
  if (channels == 4) pixel.z = sample_in(raw, 2, bits);
  if (channels == 4) pixel.w = sample_in(raw, 3, bits);
  return pixel;
}

FUNCTION uint4 pack_pixel(Pixel pixel, int channels, int bits) {
  uint4 raw = 0;
#pragma unroll
  for (int c = 0; c < 4; ++c) {
    if (c < channels) raw = with_field(raw, c * bits, encode(COMPONENT(pixel, c), bits));
  }
  return raw;
}
