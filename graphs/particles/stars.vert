#include "galaxy.glsl"

uniform float brightness;

flat out vec3 light;

void main() {
  uint star = uint(gl_VertexIndex);
  vec3 p = last_star(star).position;
  vec2 view = vec2(p.x, 0.8 * p.y + 0.6 * p.z) / 2.1;
  gl_Position = vec4(view.x * weft_size.y / weft_size.x, view.y, 0, 1);

  // Old gold stars at the centre, young blue ones further out, and a few giants and pink nebulae.
  vec4 dice = random(2u * star + 1u);
  vec3 young = star % 2u == 0u ? vec3(0.16, 0.42, 1.0) : vec3(0.42, 0.28, 1.0);
  vec3 tint =
      mix(vec3(1.0, 0.52, 0.2), young, smoothstep(0.05, 0.6, birth_radius(star) + 0.3 * (dice.x - 0.5)));
  if (dice.y > 0.97) tint = vec3(1.0, 0.2, 0.35);
  light = tint * brightness * (0.5 + 30.0 * pow(dice.z, 160.0));
}
