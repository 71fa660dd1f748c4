#version 430
// The least that a fragment pass can do with its input.

uniform usampler2D source;
out uvec4 target;

void main() { target = texelFetch(source, ivec2(gl_FragCoord.xy), 0) + 1u; }
