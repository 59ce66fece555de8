// Lays COUNT texts on a picture, each over its background. Colours are premultiplied.
struct Text {
  ivec4 places[3]; // the corner and size of the background; those of the ink; where the ink's bytes start
  vec4 color, background;
};

uniform sampler2D source;
uniform Text texts[COUNT];
readonly buffer Ink { uint words[]; } ink;

bool is_within(ivec4 rectangle) {
  return all(lessThan(uvec2(weft_pixel - rectangle.xy), uvec2(rectangle.zw)));
}

float coverage(ivec4 rectangle, int start) {
  ivec2 at = weft_pixel - rectangle.xy;
  int byte = start + at.y * rectangle.z + at.x;
  uint level = bitfieldExtract(ink.words[byte >> 2], 8 * (byte & 3), 8);
  return level == 255u ? 1.0 : float(level) / 255.0;
}

// What is opaque hides even a NaN, and what is clear changes no bit.
vec4 over(vec4 top, vec4 under) {
  return top.a == 1.0 ? top : top.a == 0.0 ? under : top + under * (1.0 - top.a);
}

vec4 shade(vec2 uv) {
  vec4 c = texelFetch(source, weft_pixel, 0);
  for (int i = 0; i < COUNT; i++) {
    if (is_within(texts[i].places[0])) c = over(texts[i].background, c);
    if (is_within(texts[i].places[1]))
      c = over(texts[i].color * coverage(texts[i].places[1], texts[i].places[2].x), c);
  }
  return c;
}
