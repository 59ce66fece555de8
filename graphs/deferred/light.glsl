#include "sunlight.glsl"
uniform sampler2D depth, albedo, normal, emission, open, lit, sky;

vec4 shade(vec2 uv) {
  vec3 ahead = camera_ray(camera, uv), above = normalize(vec3(ahead.x, max(ahead.y, 0.01), ahead.z));
  float z = texelFetch(depth, weft_pixel, 0).r;
  if (z == camera.far_depth) return vec4(min(texture(sky, latitude_longitude(above)).rgb, BRIGHTEST), 1);
  vec4 a = texelFetch(albedo, weft_pixel, 0), n = texelFetch(normal, weft_pixel, 0),
       e = texelFetch(emission, weft_pixel, 0);
  vec3 color = e.rgb + shine(Surface(normalize(n.xyz), a.rgb, e.a, n.a), -ahead, texture(lit, uv).r,
                             a.a * pow(texture(open, uv).r, 1.5));
  float away = length(camera_view_place(camera, uv, z));
  vec3 haze = min(textureLod(specular, vec3(ahead.x, 0.03, ahead.z), 0.0).rgb, BRIGHTEST);
  return vec4(mix(color, haze, 1.0 - exp(-pow(away / 70.0, 2.0))), 1);
}
