// Walks a spiral outward. The pixel is the mean of its own circle, but for what is nearer. That is laid over it,
// each tap with its light shared among as many taps as its circle holds, so that no light is made or lost.
uniform sampler2D source, sized;
uniform float radius;

const int TAPS = 48;

bool is_spoilt(vec4 tap) { return tap.a > 2.0 * radius + 2.0; }

// The share of a circle's light that goes to a tap.
float share(float circle, int tap) {
  float part = circle / radius, held = max(float(TAPS) * part * part, 1.0);
  return clamp(held - float(tap), 0.0, 1.0) / held;
}

vec4 shade(vec2 uv) {
  vec4 own = texelFetch(source, weft_pixel, 0), centre = texelFetch(sized, weft_pixel, 0);
  if (is_spoilt(centre) || radius < 0.5) return own;
  vec4 behind = vec4(centre.rgb, 1) * share(centre.a, 0), front = vec4(0);
  for (int i = 1; i < TAPS; i++) {
    float away = radius * sqrt((float(i) + 0.5) / TAPS), angle = 2.39996323 * float(i);
    ivec2 at = weft_pixel + ivec2(round(away * vec2(cos(angle), sin(angle))));
    vec4 tap = texelFetch(sized, clamp(at, ivec2(0), weft_size - 1), 0);
    if (is_spoilt(tap)) continue;
    if (tap.a < centre.a)
      front += vec4(tap.rgb, 1) * share(tap.a, i);
    else
      behind += vec4(tap.rgb, 1) * share(centre.a, i);
  }
  return vec4(front.rgb / max(front.a, 1.0) + max(1.0 - front.a, 0.0) * behind.rgb / behind.a, own.a);
}
