#version 430
// Zeroes some words. On some drivers a fill takes several times as long as a launch.
#include "samples.glsl"

layout(std430) writeonly buffer Words { uint words[]; };
uniform int count;

void main() {
  if (position().x < count) words[position().x] = 0u;
}
