// Paints each outfit. x goes round the figure, with its face in the middle, and y from the crown to the feet.
#include "random.glsl"

writeonly uniform image2DArray outfits;

vec3 dye(float hue) {
  vec3 wave = cos(6.2832 * (hue * vec3(1, 2, 1) + vec3(0, 0.4, 0.45)));
  return pow(vec3(0.55, 0.42, 0.40) + vec3(0.38, 0.26, 0.3) * wave, vec3(2.4));
}

vec3 head(vec2 uv, vec4 dice) {
  float aside = abs(uv.x - 0.5);
  vec3 skin = mix(vec3(0.85, 0.55, 0.40), vec3(0.22, 0.10, 0.05), dice.x * dice.x);
  vec3 hair = dice.y < 0.1 ? dye(dice.z) : mix(vec3(0.02), vec3(0.55, 0.30, 0.08), pow(dice.z, 3.0));
  if (uv.y < 0.06 + (0.08 + 0.06 * dice.w) * smoothstep(0.14, 0.26, aside)) return hair;
  bool is_eye = length(vec2(0.6 * (aside - 0.06), uv.y - 0.105)) < 0.011;
  bool is_mouth = uv.y > 0.145 && length(vec2(0.5 * aside, uv.y - 0.145)) < 0.02;
  return is_eye ? vec3(0.01) : is_mouth ? vec3(0.3, 0.04, 0.03) : skin;
}

// Plain, hooped, striped or spotted.
vec3 shirt(vec2 uv, vec4 dice) {
  vec2 cell = fract(uv * vec2(8, 10)) - 0.5;
  bool marks[4] = bool[](false, cell.y > 0.1, cell.x > 0.1, length(cell) < 0.25);
  return marks[int(4.0 * dice.x)] ? vec3(0.85) : dye(dice.y);
}

void main() {
  uint outfit = gl_GlobalInvocationID.z;
  vec2 uv = (vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(weft_size);
  vec4 dice = random(2u * outfit);
  vec3 trousers = mix(vec3(0.04, 0.07, 0.16), vec3(0.35, 0.28, 0.2), dice.z * dice.z);
  vec3 albedo = uv.y < 0.225 ? head(uv, random(2u * outfit + 1u)) : uv.y < 0.58 ? shirt(uv, dice) : trousers;
  imageStore(outfits, ivec3(gl_GlobalInvocationID), vec4(albedo, 1));
}
