// Walks a spiral outward. A tap counts if its own circle reaches here, and else stands for the mean so far.
uniform sampler2D source, sized;
uniform float radius;

const int TAPS = 48;

vec4 shade(vec2 uv) {
  vec4 centre = texelFetch(sized, weft_pixel, 0);
  vec3 mean = centre.rgb;
  for (int i = 1; i < TAPS; i++) {
    float away = radius * sqrt((float(i) + 0.5) / TAPS), angle = 2.39996323 * float(i);
    vec4 tap = texture(sized, uv + away * vec2(cos(angle), sin(angle)) / vec2(weft_size));
    // What lies behind may not spread over something sharper.
    float reach = tap.a > centre.a ? min(abs(tap.a), 2.0 * abs(centre.a)) : abs(tap.a);
    mean += (tap.rgb - mean) * clamp(2.0 * (reach - away) + 0.5, 0.0, min(2.0 * reach, 1.0)) / float(i + 1);
  }
  return vec4(mean, texelFetch(source, weft_pixel, 0).a);
}
