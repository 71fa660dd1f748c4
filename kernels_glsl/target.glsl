// Writes the target by pixel or by quad: to a buffer, to an image unit that takes its bare bits, or to the
// colour attachment. A quad must start inside its row.

#define TARGET_PIXEL_BITS (TARGET_CHANNELS * TARGET_BITS)

uniform ivec2 target_size;

#if TARGET_PATH == PATH_BUFFER
layout(std430) WRITE_QUALIFIER buffer TargetWords { uint target_words[]; };
layout(std430) WRITE_QUALIFIER buffer TargetQuads { uvec4 target_quads[]; };

int target_row(int y) { return y * quads_in_row(target_size.x, TARGET_PIXEL_BITS); }

void store_quad(int quad, int y, uvec4 words) { target_quads[target_row(y) + quad] = words; }

// GLSL cannot store less than a word.
#if TARGET_PIXEL_BITS >= 32
void store_pixel(ivec2 p, Pixel pixel) {
  uvec4 raw = pack_pixel(pixel, TARGET_CHANNELS, TARGET_BITS);
#if TARGET_PIXEL_BITS == 128
  store_quad(p.x, p.y, raw);
#else
  for (int i = 0; i < TARGET_PIXEL_BITS / 32; ++i)
    target_words[4 * target_row(p.y) + p.x * (TARGET_PIXEL_BITS / 32) + i] = raw[i];
#endif
}
#endif

#elif TARGET_PATH == PATH_IMAGE
layout(TARGET_FORMAT) WRITE_QUALIFIER RESTRICT uniform uimage2D target;

void store_pixel(ivec2 p, Pixel pixel) {
  imageStore(target, p, pack_pixel(pixel, TARGET_CHANNELS, TARGET_BITS));
}

// A store outside the image has no effect.
void store_quad(int quad, int y, uvec4 words) {
  for (int i = 0; i < 128 / TARGET_PIXEL_BITS; ++i) {
#if TARGET_PIXEL_BITS <= 32
    uvec4 raw =
        uvec4(field(words[i * TARGET_PIXEL_BITS / 32], i % (32 / TARGET_PIXEL_BITS), TARGET_PIXEL_BITS));
#else
    uvec4 raw = i == 0 ? words : words.zwzw;
#endif
    imageStore(target, ivec2(quad * (128 / TARGET_PIXEL_BITS) + i, y), raw);
  }
}

#elif TARGET_IS_UNORM
out vec4 target;

// A quarter above the level gives that level whether the device rounds or truncates.
void store_pixel(ivec2 p, Pixel pixel) {
  target = (vec4(pixel) + 0.25) * (1.0 / float((1 << TARGET_BITS) - 1));
}

#else
out Pixel target;

void store_pixel(ivec2 p, Pixel pixel) { target = pixel; }
#endif
