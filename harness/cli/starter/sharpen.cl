#define AT(x, y) convert_float4(picture[clamp(y, 0, lines - 1) * columns + clamp(x, 0, columns - 1)])

kernel void sharpen(global const uchar4* picture, global uchar4* sharpened, int columns, int lines, float amount) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= columns || y >= lines) return;

  const float4 centre = AT(x, y);
  const float4 around = AT(x - 1, y) + AT(x + 1, y) + AT(x, y - 1) + AT(x, y + 1);
  sharpened[y * columns + x] = convert_uchar4_sat_rte(centre + amount * (4.0f * centre - around));
}
