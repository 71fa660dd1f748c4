// Reads the source by pixel, by word or by quad: from a buffer, from an image unit that shows its bare bits,
// or through a sampler. Buffer rows are padded to whole quads. A word or quad that reaches past the row's
// end holds unspecified values there.

#define SOURCE_PIXEL_BITS (SOURCE_CHANNELS * SOURCE_BITS)

uniform ivec2 source_size;

#if SOURCE_PATH == PATH_BUFFER
layout(std430) READ_QUALIFIER RESTRICT buffer SourceWords { uint source_words[]; };
layout(std430) READ_QUALIFIER RESTRICT buffer SourceQuads { uvec4 source_quads[]; };

int source_row(int y) { return y * quads_in_row(source_size.x, SOURCE_PIXEL_BITS); }

uint load_word(int word, int y) { return source_words[4 * source_row(y) + word]; }

uvec4 load_quad(int quad, int y) { return source_quads[source_row(y) + quad]; }

// A pixel's bits, in the low words.
uvec4 load_raw(ivec2 p) {
#if SOURCE_PIXEL_BITS <= 32
  const uint per_word = 32 / SOURCE_PIXEL_BITS;
  return uvec4(field(load_word(int(uint(p.x) / per_word), p.y), int(uint(p.x) % per_word), SOURCE_PIXEL_BITS),
               0, 0, 0);
#elif SOURCE_PIXEL_BITS == 64
  return uvec4(load_word(2 * p.x, p.y), load_word(2 * p.x + 1, p.y), 0, 0);
#else
  return load_quad(p.x, p.y);
#endif
}

#elif SOURCE_PATH == PATH_IMAGE
layout(SOURCE_FORMAT) READ_QUALIFIER RESTRICT uniform uimage2D source;

uvec4 load_raw(ivec2 p) { return imageLoad(source, p); }

#else
#if IS_FLOAT || SOURCE_IS_UNORM
uniform sampler2D source;
#else
uniform usampler2D source;
#endif

Pixel load_pixel(ivec2 p) {
#if SOURCE_IS_UNORM
  return uvec4(texelFetch(source, p, 0) * float((1 << SOURCE_BITS) - 1) + 0.5);
#else
  return texelFetch(source, p, 0);
#endif
}

// Unlike an image load, a fetch outside the texture is undefined.
uvec4 load_raw(ivec2 p) {
  return pack_pixel(load_pixel(ivec2(min(p.x, source_size.x - 1), p.y)), SOURCE_CHANNELS, SOURCE_BITS);
}
#endif

#if SOURCE_PATH != PATH_TEXTURE
Pixel load_pixel(ivec2 p) { return unpack_pixel(load_raw(p), SOURCE_CHANNELS, SOURCE_BITS); }
#endif

#if SOURCE_PATH != PATH_BUFFER
uint load_word(int word, int y) {
#if SOURCE_PIXEL_BITS > 32
  const uint per_pixel = SOURCE_PIXEL_BITS / 32;
  return load_raw(ivec2(uint(word) / per_pixel, y))[uint(word) % per_pixel];
#else
  uint bits = 0u;
  for (int i = 0; i < 32 / SOURCE_PIXEL_BITS; ++i) {
    bits |= load_raw(ivec2(word * (32 / SOURCE_PIXEL_BITS) + i, y)).x << (i * SOURCE_PIXEL_BITS);
  }
  return bits;
#endif
}

uvec4 load_quad(int quad, int y) {
#if SOURCE_PIXEL_BITS == 128
  return load_raw(ivec2(quad, y));
#elif SOURCE_PIXEL_BITS == 64
  return uvec4(load_raw(ivec2(2 * quad, y)).xy, load_raw(ivec2(2 * quad + 1, y)).xy);
#else
  return uvec4(load_word(4 * quad, y), load_word(4 * quad + 1, y), load_word(4 * quad + 2, y),
               load_word(4 * quad + 3, y));
#endif
}
#endif
