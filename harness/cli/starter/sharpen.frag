#version 330

uniform sampler2D picture;
uniform float amount;
in vec2 uv;
out vec4 colour;

void main() {
  vec4 centre = texture(picture, uv);
  vec4 around = textureOffset(picture, uv, ivec2(-1, 0)) + textureOffset(picture, uv, ivec2(1, 0)) +
                textureOffset(picture, uv, ivec2(0, -1)) + textureOffset(picture, uv, ivec2(0, 1));
  colour = centre + amount * (4.0 * centre - around);
}
