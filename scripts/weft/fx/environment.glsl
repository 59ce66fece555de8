// The sky as a GGX lobe seen head-on gathers it. Each sample reads the mip that is as wide as its share.
#include "weft/lighting.glsl"
uniform sampler2D sky;
uniform float roughness;
writeonly uniform imageCube target;

const int SAMPLES = 256;

vec3 direction_of(ivec3 texel) {
  vec2 p = 2.0 * (vec2(texel.xy) + 0.5) / vec2(weft_size) - 1.0;
  float side = texel.z % 2 == 0 ? 1.0 : -1.0;
  return normalize(texel.z < 2   ? vec3(side, -p.y, -side * p.x)
                   : texel.z < 4 ? vec3(p.x, side, side * p.y)
                                 : vec3(side * p.x, -p.y, side));
}

vec3 sky_at(vec3 direction, float solid_angle) {
  float rows = float(textureSize(sky, 0).y),
        level = clamp(log2(sqrt(solid_angle) * rows / PI), 0.0, max(log2(rows) - 4.0, 0.0));
  vec2 uv = latitude_longitude(direction);
  float margin = 0.5 * exp2(ceil(level)) / rows;
  return textureLod(sky, vec2(uv.x, clamp(uv.y, margin, 1.0 - margin)), level).rgb;
}

void main() {
  vec3 normal = direction_of(ivec3(gl_GlobalInvocationID));
  vec3 across = normalize(cross(abs(normal.y) < 0.9 ? vec3(0, 1, 0) : vec3(1, 0, 0), normal));
  vec4 sum = vec4(sky_at(normal, 2.0 / float(weft_size.x * weft_size.x)), 1) * 1e-6;
  for (int i = 0; i < SAMPLES && roughness > 0.0; i++) {
    vec3 facet = ggx_facet(i, SAMPLES, roughness), light = reflect(vec3(0, 0, -1), facet);
    sum += max(light.z, 0.0) * vec4(sky_at(mat3(across, cross(normal, across), normal) * light,
                                           8.0 / (SAMPLES * ggx_density(facet.z, roughness))),
                                    1);
  }
  imageStore(target, ivec3(gl_GlobalInvocationID), sum / sum.a);
}
