// One axis. Taps that fall outside the image are left out.
uniform sampler2D source;

#ifdef LANCZOS
const float RADIUS = 3.0;
float weight(float x) {
  x *= 3.14159265;
  return x < 1e-2 ? 1.0 : 3.0 * sin(x) * sin(x / 3.0) / (x * x);
}
#else
const float RADIUS = 1.0;
float weight(float x) { return 1.0 - x; }
#endif

vec4 shade(vec2 uv) {
  float count = float(textureSize(source, 0)[AXIS]), centre = uv[AXIS] * count - 0.5, total = 0.0;
  float stretch = max(count / float(weft_size[AXIS]), 1.0), reach = RADIUS * stretch;
  ivec2 at = weft_pixel;
  vec4 sum = vec4(0);
  for (float i = max(ceil(centre - reach), 0.0); i <= min(centre + reach, count - 1.0); i++) {
    float share = weight(abs(i - centre) / stretch);
    at[AXIS] = int(i);
    sum += share * texelFetch(source, at, 0);
    total += share;
  }
  return sum / total;
}
