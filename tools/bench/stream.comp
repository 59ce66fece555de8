#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1, rgba16f) writeonly uniform image2D dst;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (all(lessThan(pixel, imageSize(dst))))
    imageStore(dst, pixel, texelFetch(src, pixel, 0) * 1.01 + 0.01);
}
