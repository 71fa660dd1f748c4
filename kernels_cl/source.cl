// Reads the source by pixel, by word or by quad, from a buffer or from an image. Buffer rows are padded to
// whole quads. A word or quad that reaches past the row's end holds unspecified values there.

#define SOURCE_PIXEL_BITS (SOURCE_CHANNELS * SOURCE_BITS)
#define SOURCE source, source_size

#if SOURCE_PATH == PATH_BUFFER
#define SOURCE_PARAMETER global READ_QUALIFIER uint *RESTRICT source, const int2 source_size

FUNCTION global READ_QUALIFIER uint* source_row(SOURCE_PARAMETER, int y) {
  return source + (size_t)((uint)y * 4u * quads_in_row(source_size.x, SOURCE_PIXEL_BITS));
}

FUNCTION uint load_word(SOURCE_PARAMETER, int word, int y) { return source_row(SOURCE, y)[word]; }

FUNCTION uint4 load_quad(SOURCE_PARAMETER, int quad, int y) {
  return ((global READ_QUALIFIER uint4*)source_row(SOURCE, y))[quad];
}

// A pixel's bits, in the low words.
FUNCTION uint4 load_raw(SOURCE_PARAMETER, int2 p) {
  global READ_QUALIFIER uint* row = source_row(SOURCE, p.y);
  if (SOURCE_PIXEL_BITS == 8) return (uint4)(((global READ_QUALIFIER uchar*)row)[p.x], 0, 0, 0);
  if (SOURCE_PIXEL_BITS == 16) return (uint4)(((global READ_QUALIFIER ushort*)row)[p.x], 0, 0, 0);
  if (SOURCE_PIXEL_BITS == 32) return (uint4)(row[p.x], 0, 0, 0);
  if (SOURCE_PIXEL_BITS == 64) return (uint4)(((global READ_QUALIFIER uint2*)row)[p.x], 0, 0);
  return ((global READ_QUALIFIER uint4*)row)[p.x];
}

FUNCTION Pixel load_pixel(SOURCE_PARAMETER, int2 p) {
  return unpack_pixel(load_raw(SOURCE, p), SOURCE_CHANNELS, SOURCE_BITS);
}

#else
#define SOURCE_PARAMETER read_only image2d_t source, const int2 source_size

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

FUNCTION Pixel load_pixel(SOURCE_PARAMETER, int2 p) {
#if IS_FLOAT
  return read_imagef(source, nearest, p);
#elif SOURCE_IS_UNORM
  return convert_uint4(read_imagef(source, nearest, p) * (float)((1 << SOURCE_BITS) - 1) + 0.5f);
#else
  return read_imageui(source, nearest, p);
#endif
}

FUNCTION uint4 load_raw(SOURCE_PARAMETER, int2 p) {
  return pack_pixel(load_pixel(SOURCE, p), SOURCE_CHANNELS, SOURCE_BITS);
}

FUNCTION uint load_word(SOURCE_PARAMETER, int word, int y) {
#if SOURCE_PIXEL_BITS > 32
  const uint4 raw = load_raw(SOURCE, (int2)((uint)word / (SOURCE_PIXEL_BITS / 32), y));
  return COMPONENT(raw, (uint)word % (SOURCE_PIXEL_BITS / 32));
#else
  uint packed = 0;
#pragma unroll
  for (int i = 0; i < 32 / SOURCE_PIXEL_BITS; ++i) {
    packed |= load_raw(SOURCE, (int2)(word * (32 / SOURCE_PIXEL_BITS) + i, y)).x << (i * SOURCE_PIXEL_BITS);
  }
  return packed;
#endif
}

FUNCTION uint4 load_quad(SOURCE_PARAMETER, int quad, int y) {
#if SOURCE_PIXEL_BITS == 128
  return load_raw(SOURCE, (int2)(quad, y));
#elif SOURCE_PIXEL_BITS == 64
  return (uint4)(load_raw(SOURCE, (int2)(2 * quad, y)).xy, load_raw(SOURCE, (int2)(2 * quad + 1, y)).xy);
#else
  return (uint4)(load_word(SOURCE, 4 * quad, y), load_word(SOURCE, 4 * quad + 1, y),
                 load_word(SOURCE, 4 * quad + 2, y), load_word(SOURCE, 4 * quad + 3, y));
#endif
}
#endif
