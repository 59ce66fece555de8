// Shrinks the sky's height. A row counts by its solid angle, and a NaN or an infinity as black.
#include "weft/color.glsl"
uniform sampler2D source;

const float HALF_TURN = 3.14159265, BRIGHTEST = 1e30;

vec4 shade(vec2 uv) {
  int rows = textureSize(source, 0).y, from = weft_pixel.y * rows, to = from + rows; // in 1 / weft_size of a row
  vec4 sum = vec4(0);
  for (int y = from / weft_size.y; y * weft_size.y < to; y++) {
    float share = float(min((y + 1) * weft_size.y, to) - max(y * weft_size.y, from)) / float(rows);
    // The device's sine may be coarse near the poles, and must not come to 0.
    share *= max(sin(HALF_TURN * (float(min(y, rows - 1 - y)) + 0.5) / float(rows)), 1.0 / float(rows));
    sum += share * vec4(clamp(finite(texelFetch(source, ivec2(weft_pixel.x, y), 0)).rgb, 0.0, BRIGHTEST), 1);
  }
  return sum / sum.a;
}
