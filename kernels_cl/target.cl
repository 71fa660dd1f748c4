// Writes the target by pixel or by quad, to a buffer or to an image. A quad must start inside its row.

#define TARGET_PIXEL_BITS (TARGET_CHANNELS * TARGET_BITS)
#define TARGET target, target_size

#if TARGET_PATH == PATH_BUFFER
#define TARGET_PARAMETER global WRITE_QUALIFIER uint *RESTRICT target, const int2 target_size

FUNCTION global WRITE_QUALIFIER uint* target_row(TARGET_PARAMETER, int y) {
  return target + (size_t)((uint)y * 4u * quads_in_row(target_size.x, TARGET_PIXEL_BITS));
}

FUNCTION void store_pixel(TARGET_PARAMETER, int2 p, Pixel pixel) {
  const uint4 raw = pack_pixel(pixel, TARGET_CHANNELS, TARGET_BITS);
  global WRITE_QUALIFIER uint* row = target_row(TARGET, p.y);
  if (TARGET_PIXEL_BITS == 8) ((global WRITE_QUALIFIER uchar*)row)[p.x] = raw.x;
  if (TARGET_PIXEL_BITS == 16) ((global WRITE_QUALIFIER ushort*)row)[p.x] = raw.x;
  if (TARGET_PIXEL_BITS == 32) row[p.x] = raw.x;
  if (TARGET_PIXEL_BITS == 64) ((global WRITE_QUALIFIER uint2*)row)[p.x] = raw.xy;
  if (TARGET_PIXEL_BITS == 128) ((global WRITE_QUALIFIER uint4*)row)[p.x] = raw;
}

FUNCTION void store_quad(TARGET_PARAMETER, int quad, int y, uint4 words) {
  ((global WRITE_QUALIFIER uint4*)target_row(TARGET, y))[quad] = words;
}

#else
#define TARGET_PARAMETER write_only image2d_t target, const int2 target_size

FUNCTION void store_pixel(TARGET_PARAMETER, int2 p, Pixel pixel) {
#if IS_FLOAT
  write_imagef(target, p, pixel);
#elif TARGET_IS_UNORM
  // A quarter above the level gives that level whether the device rounds or truncates.
  write_imagef(target, p, (convert_float4(pixel) + 0.25f) * (1.0f / ((1 << TARGET_BITS) - 1)));
#else
  write_imageui(target, p, pixel);
#endif
}

FUNCTION void store_quad(TARGET_PARAMETER, int quad, int y, uint4 words) {
#pragma unroll
  for (int i = 0; i < 128 / TARGET_PIXEL_BITS; ++i) {
    const int x = quad * (128 / TARGET_PIXEL_BITS) + i;
#define CHANNEL(c) sample_in(words, i* TARGET_CHANNELS + (c) % TARGET_CHANNELS, TARGET_BITS)
    if (x < target_size.x)
      store_pixel(TARGET, (int2)(x, y), (Pixel)(CHANNEL(0), CHANNEL(1), CHANNEL(2), CHANNEL(3)));
#undef CHANNEL
  }
}
#endif
