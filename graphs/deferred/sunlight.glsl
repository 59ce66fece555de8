#include "weft/camera.glsl"
#include "weft/lighting.glsl"
uniform WeftCamera camera;
uniform samplerCube specular, diffuse;
uniform sampler2D response;
uniform vec3 sun;
const float BRIGHTEST = 6e4; // within half floats

vec3 shine(Surface s, vec3 eye, float lit, float open) {
  vec3 sunlight = 7.0 * exp(-vec3(0.06, 0.17, 0.36) / (sun.y + 0.08));
  return min(lit * sunlight * direct_light(s, eye, sun), 200.0) +
         min(open * environment_light(s, eye, specular, diffuse, response), BRIGHTEST);
}
