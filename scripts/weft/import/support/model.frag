#include "develop.glsl"
#include "weft/camera.glsl"
#include "weft/material.glsl"
uniform WeftCamera camera;
uniform samplerCube specular, diffuse;
uniform sampler2D response, behind;
uniform sampler2DShadow shadows;
uniform mat4 key_view;
uniform float environment;
// The first is the key light, which belongs to the environment.
readonly buffer Lights {
  WeftLight lights[];
};

#ifdef CUT_OUT
// Shading each sample smooths the edges of a mask.
sample in vec2 uv;
#else
in vec2 uv;
#endif
in vec3 place;
centroid in vec3 normal;
centroid in vec4 tangent, tint;
out vec4 color;

// The place is lifted off its surface, which must not shadow itself.
float unshadowed(vec3 outward) {
  float texel = 1.0 / float(textureSize(shadows, 0).x);
  float lift = 8.0 * texel / length(transpose(mat3(key_view))[0]);
  vec3 at = (key_view * vec4(place + lift * outward, 1)).xyz;
  // The map holds only the model. What lies beside it is lit, and what lies beyond it can be in its shadow.
  if (max(abs(at.x), abs(at.y)) > 1.0)
    return 1.0;
  at.z = min(at.z, 1.0);
  float lit = 0.0;
  for (int tap = 0; tap < 16; tap++) {
    vec2 offset = texel * (vec2(tap % 4, tap / 4) - 1.5);
    lit += textureLod(shadows, vec3(vec2(0.5, -0.5) * at.xy + 0.5 + offset, at.z), 0.0);
  }
  return lit / 16.0;
}

// The scene behind this pixel, blurred. Several taps hide the texels of the coarse mips.
vec4 seen_through(float blur) {
  vec2 extent = vec2(textureSize(behind, 0));
  float radius = 0.12 * blur * blur * extent.y;
  vec4 sum = vec4(0);
  for (int tap = 0; tap < 8; tap++) {
    float angle = 2.39996 * float(tap);
    vec2 offset = radius * sqrt((float(tap) + 0.5) / 8.0) * vec2(cos(angle), sin(angle));
    sum += textureLod(behind, (gl_FragCoord.xy + offset) / extent, log2(max(radius, 1.0)));
  }
  return sum / 8.0;
}

vec4 shaded(WeftSurface s, vec3 outward) {
  vec3 light = material_emission(s) + environment * material_environment(s, specular, diffuse);
  float key = lights[0].intensity != vec3(0) ? environment * unshadowed(outward) : 0.0;
  for (int i = 0; i < lights.length(); i++) {
    vec3 toward, lux = light_at(lights[i], place, toward) * (i == 0 ? key : 1.0);
    if (lux != vec3(0))
      light += lux * material_direct(s, toward);
  }
  vec3 through = material_transmittance(s);
  vec4 back = through != vec3(0) ? seen_through(material_blur(s.material)) : vec4(0);
  float cover = 1.0 - min(min(through.r, through.g), through.b) * (1.0 - back.a);
  return vec4(developed(exposed(light) + through * back.rgb), cover);
}

void main() {
  float spread = normal_spread(normal);
  WeftMaterial material = weft_material(uv);
  if (!gl_FrontFacing && !material.double_sided)
    discard;
  material.base_color.rgb *= max(tint.rgb, 0.0);
  bool is_parallel = camera.projection[2].w == 0.0;
  vec3 eye = normalize(is_parallel ? transpose(mat3(camera.view))[2] : camera.eye - place);
  WeftSurface surface = material_surface(material, normal, tangent, eye, spread, response);
  color =
      material.unlit ? vec4(material.base_color.rgb, 1) : shaded(surface, gl_FrontFacing ? normal : -normal);
#ifdef BLENDED
  color *= clamp(material.base_color.a * tint.a, 0.0, 1.0);
#endif
}
