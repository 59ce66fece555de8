#include "weft/lighting.glsl"
uniform samplerCube specular, diffuse;
uniform sampler2D response;
uniform vec3 sun;

vec3 shine(Surface s, vec3 eye, float lit, float open) {
  vec3 sunlight = 7.0 * exp(-vec3(0.06, 0.17, 0.36) / (sun.y + 0.08));
  return min(lit * sunlight * direct_light(s, eye, sun), 200.0) +
         open * environment_light(s, eye, specular, diffuse, response);
}
