#include "town.glsl"

uniform sampler2DArray outfits;

in vec3 place, normal;
in vec2 uv;
flat in uint outfit;
out vec4 color;

void main() {
  vec3 albedo = texture(outfits, vec3(uv, outfit % textureSize(outfits, 0).z)).rgb;
  color = lit(albedo, place, normalize(normal), 1.0 / gl_FragCoord.w);
}
