#version 430
// The port after the advice: 17 taps, constant weights, one output to an invocation, groups of one long
// row, and a tile of floats that is no larger than it has to be.

#define GROUP 256
#define RADIUS 8

layout(local_size_x = GROUP) in;
uniform sampler2D image;
layout(r16f) writeonly uniform image2D blurred;

const float weights[9] = float[](0.087545, 0.085811, 0.080814, 0.073124, 0.063571, 0.053099, 0.042613, 0.032857, 0.024341);
shared float tile[GROUP + 2 * RADIUS];

void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  int lane = int(gl_LocalInvocationID.x);
  int last = textureSize(image, 0).x - 1;
  tile[lane] = texelFetch(image, ivec2(clamp(p.x - RADIUS, 0, last), p.y), 0).r;
  if (lane < 2 * RADIUS) tile[GROUP + lane] = texelFetch(image, ivec2(min(p.x + GROUP - RADIUS, last), p.y), 0).r;
  barrier();

  float sum = tile[lane + RADIUS] * weights[0];
  for (int i = 1; i <= RADIUS; ++i) sum += (tile[lane + RADIUS - i] + tile[lane + RADIUS + i]) * weights[i];
  imageStore(blurred, p, vec4(sum));
}
