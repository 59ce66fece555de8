uniform sampler2D before;
uniform bool fresh;

vec4 shade(vec2 uv) {
  vec2 at = vec2(weft_pixel);
  bool sown = weft_mouse.z > 0.0 && distance(2.0 * at, weft_mouse.xy) < 12.0;
  for (float i = 0.0; fresh && i < 14.0; i++)
    sown = sown || distance(at, fract(0.5 + i * vec2(0.7549, 0.5698) + i * i * vec2(0.137, 0.291)) *
                                    vec2(weft_size)) < 3.0 + mod(i, 4.0);
  return sown ? vec4(0.5, 0.25, 0, 0) : fresh ? vec4(1, 0, 0, 0) : texelFetch(before, weft_pixel, 0);
}
