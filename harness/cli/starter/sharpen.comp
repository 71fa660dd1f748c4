#version 430

layout(local_size_x = 16, local_size_y = 16) in;
uniform sampler2D picture;
layout(rgba8) writeonly uniform image2D sharpened;
uniform float amount;

vec4 at(ivec2 p) { return texelFetch(picture, clamp(p, ivec2(0), textureSize(picture, 0) - 1), 0); }

void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  vec4 centre = at(p);
  vec4 around = at(p + ivec2(-1, 0)) + at(p + ivec2(1, 0)) + at(p + ivec2(0, -1)) + at(p + ivec2(0, 1));
  imageStore(sharpened, p, centre + amount * (4.0 * centre - around));
}
