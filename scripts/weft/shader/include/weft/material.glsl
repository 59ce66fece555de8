// Lights a WeftMaterial, in the fragment shader of a mesh draw, as glTF's Appendix B and its extensions for
// clearcoat, sheen, transmission, IOR, specular and punctual lights say. Directions are unit vectors that
// point away from the surface. `specular`, `diffuse` and `response` are what fx.environment bakes.
#pragma once
#include "weft/lighting.glsl"
#include "weft/sheen.glsl"

// A material at one fragment, as one eye sees it.
struct WeftSurface {
  WeftMaterial material;
  vec3 eye, normal, coat_normal;
  // The material's, widened to cover the normals within the pixel.
  float roughness, coat_roughness;
  // What the layer under the coat reflects of an even sky: as a dielectric, as a metal, and by white sheen.
  vec3 dielectric_share, metal_share;
  float sheen_share;
  // The coat's Fresnel term times its strength.
  float coat_share;
};

// In lux if it is directional, and else in candela. A `range` of 0 has no end.
struct WeftLight {
  vec3 position;
  float range;
  vec3 direction;
  bool directional;
  vec3 intensity;
  // The cosines of a spot's inner and outer angles; for any other light, both are below -1.
  vec2 cone;
};

float weft_greatest(vec3 v) {
  return max(v.r, max(v.g, v.b));
}

vec3 weft_unit(vec3 v, vec3 otherwise) {
  float extent = weft_greatest(abs(v));
  return extent > 1e-30 ? normalize(v / extent) : otherwise;
}

float weft_cosine(vec3 normal, vec3 eye) {
  return clamp(abs(dot(normal, eye)), 1e-3, 1.0);
}

vec3 weft_fresnel(vec3 head_on, float cosine) {
  return mix(head_on, vec3(1), pow(clamp(1.0 - cosine, 1e-6, 1.0), 5.0));
}

vec3 weft_head_on(WeftMaterial m) {
  float ratio = (m.ior - 1.0) / (m.ior + 1.0);
  return min(ratio * ratio * m.specular_color, 1.0);
}

// How much the vertices' normal varies within the pixel. A highlight that is narrower would sparkle
// (Tokuyoshi and Kaplanyan, 2019). It takes derivatives, so call it before weft_material, which may discard.
float normal_spread(vec3 normal) {
  vec3 n = weft_unit(normal, vec3(0)), across = dFdx(n), down = dFdy(n);
  return min(0.15 * (dot(across, across) + dot(down, down)), 0.1);
}

float weft_widened(float roughness, float spread) {
  float width = roughness * roughness;
  return sqrt(sqrt(min(width * width + spread, 1.0)));
}

// Light that bounces between facets is added as Fdez-Aguera (2019) does, so that a white metal loses none.
vec3 weft_reflected_share(vec3 head_on, vec2 response) {
  vec3 once = head_on * response.x + response.y, mean = mix(head_on, vec3(1), 1.0 / 21.0);
  return once / (1.0 - mean * (1.0 - response.x - response.y));
}

// `normal` and `tangent` are the vertices', in the space of `eye`, and need not be of unit length. A back
// face has them turned over. `spread` is from normal_spread, or 0.
WeftSurface material_surface(WeftMaterial m, vec3 normal, vec4 tangent, vec3 eye, float spread,
                             sampler2D response) {
  vec3 n = weft_unit(normal, gl_FrontFacing ? eye : -eye);
  vec3 t = weft_unit(tangent.xyz - n * dot(n, tangent.xyz), vec3(0));
  mat3 frame = mat3(t, cross(n, t) * (tangent.w < 0.0 ? -1.0 : 1.0), n) * (gl_FrontFacing ? 1.0 : -1.0);
  WeftSurface s;
  s.material = m;
  s.eye = eye;
  s.normal = weft_unit(frame * m.normal, frame[2]);
  s.coat_normal = weft_unit(frame * m.clearcoat_normal, frame[2]);
  s.roughness = weft_widened(m.roughness, spread);
  s.coat_roughness = weft_widened(m.clearcoat_roughness, spread);
  float seen = weft_cosine(s.normal, eye);
  vec2 shares = textureLod(response, vec2(seen, s.roughness), 0.0).rg;
  s.dielectric_share = m.specular * weft_reflected_share(weft_head_on(m), shares);
  s.metal_share = weft_reflected_share(min(m.base_color.rgb, 1.0), shares);
  s.sheen_share = textureLod(response, vec2(seen, m.sheen_roughness), 0.0).b;
  s.coat_share = m.clearcoat * weft_fresnel(vec3(0.04), weft_cosine(s.coat_normal, eye)).r;
  return s;
}

// What the sheen and the coat let through.
float weft_uncovered(WeftSurface s) {
  return (1.0 - s.coat_share) * (1.0 - weft_greatest(s.material.sheen_color) * s.sheen_share);
}

// The GGX lobe with no Fresnel term, times the light's cosine.
float weft_gloss(vec3 normal, vec3 eye, vec3 light, float roughness) {
  float lit = max(dot(normal, light), 0.0),
        facing = clamp(dot(normal, weft_unit(eye + light, normal)), 0.0, 1.0);
  return lit * ggx_density(facing, roughness) * ggx_visibility(weft_cosine(normal, eye), lit, roughness);
}

// How much a thin wall blurs what passes it. With an IOR of 1 it bends no light, however rough it is.
float material_blur(WeftMaterial m) {
  return m.roughness * clamp(2.0 * m.ior - 2.0, 0.0, 1.0);
}

// What it sends toward the eye of a unit of light from `light`, which may be behind a surface that transmits.
vec3 material_direct(WeftSurface s, vec3 light) {
  WeftMaterial m = s.material;
  float lit = dot(s.normal, light);
  // A thin wall passes light as it would reflect the light's mirror image.
  vec3 before = light - 2.0 * min(lit, 0.0) * s.normal, halfway = weft_unit(s.eye + before, s.normal);
  float gloss = weft_gloss(s.normal, s.eye, before, lit < 0.0 ? material_blur(m) : s.roughness);
  float facing = abs(dot(s.eye, halfway));
  vec3 fresnel = m.specular * weft_fresnel(weft_head_on(m), facing);
  vec3 entering = (1.0 - weft_greatest(fresnel)) * m.base_color.rgb;
  vec3 dielectric = fresnel * gloss + entering * (1.0 - m.transmission) * lit / PI;
  vec3 base = lit < 0.0 ? (1.0 - m.metallic) * m.transmission * entering * gloss
                        : mix(dielectric, weft_fresnel(m.base_color.rgb, facing) * gloss, m.metallic);
  vec3 sent = weft_uncovered(s) * base;
  if (m.sheen_color != vec3(0))
    sent +=
        (1.0 - s.coat_share) * m.sheen_color *
        sheen_lobe(weft_cosine(s.normal, s.eye), max(lit, 0.0), dot(s.normal, halfway), m.sheen_roughness);
  if (s.coat_share > 0.0)
    sent += s.coat_share * weft_gloss(s.coat_normal, s.eye, light, s.coat_roughness);
  return sent;
}

// The lobe of a rough surface leans toward its normal.
vec3 weft_mirrored(samplerCube specular, vec3 normal, vec3 eye, float roughness) {
  float width = roughness * roughness;
  return textureLod(specular, mix(reflect(-eye, normal), normal, 0.99 * width * width),
                    roughness * float(textureQueryLevels(specular) - 1))
      .rgb;
}

// The share of the light around it that gets past the reflections, tinted, to be scattered or transmitted.
vec3 weft_entering(WeftSurface s) {
  return weft_uncovered(s) * (1.0 - s.material.metallic) * (1.0 - weft_greatest(s.dielectric_share)) *
         s.material.base_color.rgb;
}

// What it reflects of the sky. This alone is dimmed by the material's occlusion.
vec3 material_environment(WeftSurface s, samplerCube specular, samplerCube diffuse) {
  WeftMaterial m = s.material;
  vec3 around = textureLod(diffuse, s.normal, 0.0).rgb;
  vec3 sent = weft_uncovered(s) * mix(s.dielectric_share, s.metal_share, m.metallic) *
              weft_mirrored(specular, s.normal, s.eye, s.roughness);
  sent += weft_entering(s) * (1.0 - m.transmission) * around;
  // Fibres gather light from far around, much as a matte surface does.
  sent += (1.0 - s.coat_share) * m.sheen_color * s.sheen_share * around;
  if (s.coat_share > 0.0)
    sent += s.coat_share * weft_mirrored(specular, s.coat_normal, s.eye, s.coat_roughness);
  return m.occlusion * sent;
}

// The share of what lies behind it that shows through.
vec3 material_transmittance(WeftSurface s) {
  return s.material.transmission * weft_entering(s);
}

// Its own light, which has to pass the coat.
vec3 material_emission(WeftSurface s) {
  return (1.0 - s.coat_share) * s.material.emissive;
}

// The lux that a light casts at a place, on a surface that faces it. `toward` is set to its direction.
vec3 light_at(WeftLight light, vec3 place, out vec3 toward) {
  vec3 offset = light.position - place;
  toward = light.directional ? -light.direction : weft_unit(offset, -light.direction);
  if (light.directional)
    return light.intensity;
  float squared = max(dot(offset, offset), 1e-12);
  float reach = light.range > 0.0 ? min(squared / (light.range * light.range), 1.0) : 0.0;
  float cone = clamp((dot(light.direction, -toward) - light.cone.y) / max(light.cone.x - light.cone.y, 1e-3),
                     0.0, 1.0);
  return light.intensity * (1.0 - reach * reach) * cone * cone / squared;
}
