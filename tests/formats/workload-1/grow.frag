#version 330
uniform sampler2D source;
uniform float gain;
uniform vec2 offset;
in vec2 uv;
out vec4 colour;

void main() { colour = gain * texture(source, uv + offset); }
