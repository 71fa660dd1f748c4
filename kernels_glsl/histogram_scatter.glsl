#version 430
// Each point counts one. See histogram_scatter.vert.

out vec4 target;

void main() { target = vec4(1.0); }
