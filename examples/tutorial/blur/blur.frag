#version 330
// A horizontal Gaussian blur of 17 taps.

uniform sampler2D image;
uniform vec2 texelSize;
in vec2 uv;
out vec4 colour;

const float weights[9] = float[](0.087545, 0.085811, 0.080814, 0.073124, 0.063571, 0.053099, 0.042613, 0.032857, 0.024341);

void main() {
  float sum = texture(image, uv).r * weights[0];
  for (int i = 1; i <= 8; ++i) {
    vec2 offset = vec2(float(i) * texelSize.x, 0.0);
    sum += (texture(image, uv - offset).r + texture(image, uv + offset).r) * weights[i];
  }
  colour = vec4(sum);
}
