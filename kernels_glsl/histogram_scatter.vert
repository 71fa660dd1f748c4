#version 430
// The histogram from before compute shaders: a point for each sample lands on its bin, and blending adds
// them up. Only floats blend, and a float stops counting at 2^24, so the points are dealt out over `layers`
// copies of the result, which a second pass adds up.
#define VERTEX_STAGE
#include "samples.glsl"
#include "source.glsl"
#include "histogram_bins.glsl"

uniform int layers;

void main() {
  Pixel pixel = load_pixel(ivec2(gl_VertexID % source_size.x, gl_VertexID / source_size.x));
  uint index = bin_of(pixel[gl_InstanceID]) * SOURCE_CHANNELS + gl_InstanceID;
  vec2 texel = vec2(index % RESULT_WIDTH, gl_VertexID % layers * RESULT_HEIGHT + index / RESULT_WIDTH) + 0.5;
  gl_Position = vec4(2.0 * texel / vec2(RESULT_WIDTH, layers * RESULT_HEIGHT) - 1.0, 0.0, 1.0);
}
