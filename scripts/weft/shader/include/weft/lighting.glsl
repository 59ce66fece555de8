// glTF's metallic-roughness surface, under a light and under the sky that fx.environment bakes.
#pragma once

const float PI = 3.14159265;

struct Surface {
  vec3 normal, color;
  float metallic, roughness;
};

// Up is at the top, and -z in the middle.
vec2 latitude_longitude(vec3 direction) {
  return vec2(0.5 + atan(direction.x, -direction.z + 1e-9) / (2.0 * PI),
              acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

float ggx_density(float cosine, float roughness) {
  float width = pow(max(roughness, 0.03), 4.0), spread = cosine * cosine * (width - 1.0) + 1.0;
  return width / (PI * max(spread * spread, 1e-13));
}

// Smith's height-correlated masking, over four times the two cosines.
float ggx_visibility(float eye, float light, float roughness) {
  float width = pow(max(roughness, 0.03), 4.0);
  return 0.5 / (light * sqrt(mix(eye * eye, 1.0, width)) + eye * sqrt(mix(light * light, 1.0, width)) + 1e-7);
}

// One of `count` facet normals around +z, spread as the surface has them.
vec3 ggx_facet(int index, int count, float roughness) {
  float share = (float(index) + 0.5) / float(count), angle = 2.0 * PI * fract(0.61803399 * float(index));
  float squared = (1.0 - share) / (1.0 + (pow(roughness, 4.0) - 1.0) * share);
  return vec3(sqrt(max(1.0 - squared, 0.0)) * vec2(cos(angle), sin(angle)), sqrt(squared));
}

// What it sends toward `eye` of a unit of light from `light`.
vec3 direct_light(Surface s, vec3 eye, vec3 light) {
  vec3 facet = normalize(eye + light);
  float lit = max(dot(s.normal, light), 0.0), seen = max(dot(s.normal, eye), 1e-3);
  vec3 fresnel =
      mix(mix(vec3(0.04), s.color, s.metallic), vec3(1), pow(max(1.0 - dot(eye, facet), 0.0), 5.0));
  float shine =
      ggx_density(max(dot(s.normal, facet), 0.0), s.roughness) * ggx_visibility(seen, lit, s.roughness);
  return lit * (fresnel * shine + (1.0 - fresnel) * (1.0 - s.metallic) * s.color / PI);
}

vec3 environment_light(Surface s, vec3 eye, samplerCube specular, samplerCube diffuse, sampler2D response) {
  vec2 shares = textureLod(response, vec2(abs(dot(s.normal, eye)), s.roughness), 0.0).rg;
  vec3 mirrored = mix(vec3(0.04), s.color, s.metallic) * shares.x + shares.y;
  return mirrored * textureLod(specular, reflect(-eye, s.normal),
                               s.roughness * float(textureQueryLevels(specular) - 1))
                        .rgb +
         (1.0 - mirrored) * (1.0 - s.metallic) * s.color * textureLod(diffuse, s.normal, 0.0).rgb;
}
