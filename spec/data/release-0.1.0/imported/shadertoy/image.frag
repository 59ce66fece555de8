#pragma webgl
#include "shadertoy.glsl"
uniform sampler2D iChannel0;
uniform sampler2D iChannel1;
uniform samplerCube iChannel2;
uniform sampler2D iChannel3;
uniform vec3 iChannelResolution[4] = vec3[](vec3(textureSize(iChannel0, 0), 1), vec3(textureSize(iChannel1, 0), 1), vec3(textureSize(iChannel2, 0), 1), vec3(textureSize(iChannel3, 0), 1));
uniform int shadertoy_face;
out vec4 shadertoy_color;
void shadertoy_shade();
void main() {
  shadertoy_color = vec4(0);
  shadertoy_shade();
  shadertoy_color.a = 1.0;
}
#include "common.glsl"
#include "image.glsl"
void shadertoy_shade() { mainImage(shadertoy_color, shadertoy_place); }
