#include "sunlight.glsl"
uniform sampler2D depth, albedo, normal, emission, open, lit, sky;
uniform mat4 view, projection;

vec4 shade(vec2 uv) {
  vec3 ray =
      vec3((vec2(2, -2) * uv + vec2(-1, 1) + projection[2].xy) / vec2(projection[0].x, projection[1].y), -1);
  vec3 ahead = normalize(ray * mat3(view));
  float z = texelFetch(depth, weft_pixel, 0).r;
  if (z == 1.0)
    return vec4(texture(sky, latitude_longitude(normalize(vec3(ahead.x, max(ahead.y, 0.01), ahead.z)))).rgb,
                1);
  vec4 a = texelFetch(albedo, weft_pixel, 0), n = texelFetch(normal, weft_pixel, 0),
       e = texelFetch(emission, weft_pixel, 0);
  vec3 color = e.rgb + shine(Surface(normalize(n.xyz), a.rgb, e.a, n.a), -ahead, texture(lit, uv).r,
                             a.a * pow(texture(open, uv).r, 1.5));
  float away = length(ray) * projection[3].z / (z + projection[2].z);
  vec3 haze = textureLod(specular, vec3(ahead.x, 0.03, ahead.z), 0.0).rgb;
  return vec4(mix(color, haze, 1.0 - exp(-pow(away / 70.0, 2.0))), 1);
}
