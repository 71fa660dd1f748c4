#version 430
// A first port of blur.frag. It is wrong, and slow in four ways.

#define OUTPUTS 4
#define RADIUS 8

layout(local_size_x = 8, local_size_y = 8) in;
uniform sampler2D image;
layout(r16f) writeonly uniform image2D blurred;
uniform float sigma = 5.0;

shared vec4 tile[8][96];

void main() {
  ivec2 local = ivec2(gl_LocalInvocationID.xy);
  ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(8 * OUTPUTS, 8);
  ivec2 last = textureSize(image, 0) - 1;
  for (int x = local.x; x < 8 * OUTPUTS + 2 * RADIUS; x += 8) {
    tile[local.y][x] = texelFetch(image, clamp(corner + ivec2(x - RADIUS, local.y), ivec2(0), last), 0);
  }
  barrier();

  float weights[RADIUS + 1];
  float total = -1.0;
  for (int i = 0; i <= RADIUS; ++i) {
    weights[i] = exp(-float(i * i) / (2.0 * sigma * sigma));
    total += 2.0 * weights[i];
  }

  for (int n = 0; n < OUTPUTS; ++n) {
    int x = local.x * OUTPUTS + n;
    vec4 sum = tile[local.y][x + RADIUS] * weights[0];
    for (int i = 1; i < RADIUS; ++i) sum += (tile[local.y][x + RADIUS - i] + tile[local.y][x + RADIUS + i]) * weights[i];
    imageStore(blurred, corner + ivec2(x, local.y), sum / total);
  }
}
