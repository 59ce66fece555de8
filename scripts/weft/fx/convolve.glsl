uniform sampler2D source, kernel;

vec4 shade(vec2 uv) {
  ivec2 sides = textureSize(kernel, 0);
  vec4 sum = vec4(0);
  for (int i = 0; i < sides.x * sides.y; i++) {
    ivec2 tap = ivec2(i % sides.x, i / sides.x);
    sum += texelFetch(kernel, tap, 0).r *
           texelFetch(source, clamp(weft_pixel - tap + sides / 2, ivec2(0), weft_size - 1), 0);
  }
  return sum;
}
