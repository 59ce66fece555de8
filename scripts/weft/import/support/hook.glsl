// What mpv declares for every hook.
uniform vec2 input_size, target_size, tex_offset;
int frame = weft_frame + 1;
float random = fract(0.61803399 * float(weft_frame % 4096 + 1));
vec2 hook_place;

vec4 linearize(vec4 c) {
  vec3 v = max(c.rgb, 0.0);
  return vec4(mix(v / 12.92, pow((v + 0.055) / 1.055, vec3(2.4)), greaterThan(v, vec3(0.04045))), c.a);
}

vec4 delinearize(vec4 c) {
  vec3 v = max(c.rgb, 0.0);
  return vec4(mix(12.92 * v, 1.055 * pow(v, vec3(1.0 / 2.4)) - 0.055, greaterThan(v, vec3(0.0031308))), c.a);
}

// A 1D texture is one row.
vec4 texture(sampler2D row, float x) { return textureLod(row, vec2(x, 0.5), 0.0); }
vec4 textureLod(sampler2D row, float x, float level) { return texture(row, x); }
vec4 texelFetch(sampler2D row, int x, int level) { return texelFetch(row, ivec2(x, 0), 0); }
