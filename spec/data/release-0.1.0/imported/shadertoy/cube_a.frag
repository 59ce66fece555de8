#pragma webgl
#include "shadertoy.glsl"
uniform sampler2D iChannel0;
uniform sampler2D iChannel1;
uniform sampler2D iChannel2;
uniform sampler2D iChannel3;
uniform vec3 iChannelResolution[4] = vec3[](vec3(0), vec3(0), vec3(0), vec3(0));
uniform int shadertoy_face;
out vec4 shadertoy_color;
void shadertoy_shade();
void main() {
  shadertoy_color = vec4(0);
  shadertoy_shade();
}
#include "common.glsl"
#include "cube_a.glsl"
void shadertoy_shade() { mainCubemap(shadertoy_color, shadertoy_place, shadertoy_origin, shadertoy_ray(shadertoy_face)); }
