#version 430
layout(local_size_x = 8, local_size_y = 8) in;
uniform sampler2D source;
layout(rgba8) writeonly uniform image2D target;

void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  imageStore(target, p, texture(source, (vec2(p) + 0.5) * FACTOR / vec2(textureSize(source, 0))));
}
