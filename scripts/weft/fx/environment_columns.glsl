// Shrinks the sky's width. Toward the poles it spreads each texel along its row, or samples would pass it by.
uniform sampler2D source;

const float HALF_TURN = 3.14159265;

vec4 shade(vec2 uv) {
  int columns = textureSize(source, 0).x;
  float spread = min(floor(1.0 / max(sin(HALF_TURN * uv.y), 1e-6) + 0.5), float(weft_size.x));
  float span = spread * float(columns) / float(weft_size.x), from = uv.x * float(columns) - 0.5 * span;
  vec4 sum = vec4(0);
  for (float x = floor(from); x < from + span; x++) {
    float share = (min(x + 1.0, from + span) - max(x, from)) / span;
    sum += share * texelFetch(source, ivec2((int(x) + columns) % columns, weft_pixel.y), 0);
  }
  return sum / sum.a;
}
