#version 430
// Adds up the layers that histogram_scatter.vert filled, as integers.

uniform sampler2D source;
uniform int layers;
out uvec4 target;

void main() {
  ivec2 p = ivec2(gl_FragCoord.xy);
  uint count = 0u;
  for (int layer = 0; layer < layers; ++layer)
    count += uint(texelFetch(source, p + ivec2(0, layer * RESULT_HEIGHT), 0).x);
  target = uvec4(count);
}
