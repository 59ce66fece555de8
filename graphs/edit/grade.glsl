// Fits a clip to the target, averaging what each pixel covers, and grades it.
uniform sampler2D clip;
uniform float exposure, saturation;

vec4 shade(vec2 uv) {
  ivec2 taps = clamp((textureSize(clip, 0) + weft_size - 1) / weft_size, 1, 4);
  vec3 c = vec3(0.0);
  for (int y = 0; y < taps.y; y++)
    for (int x = 0; x < taps.x; x++)
      c += texture(clip, uv + ((vec2(x, y) + 0.5) / vec2(taps) - 0.5) / vec2(weft_size)).rgb;
  c *= exp2(exposure) / float(taps.x * taps.y);
  return vec4(mix(vec3(dot(c, vec3(0.2126, 0.7152, 0.0722))), c, saturation), 1.0);
}
