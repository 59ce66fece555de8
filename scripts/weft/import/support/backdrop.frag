#include "develop.glsl"
#include "weft/camera.glsl"
#include "weft/color.glsl"
#include "weft/lighting.glsl"
uniform WeftCamera camera;
uniform sampler2D sky;
uniform float environment;
in vec2 uv;
out vec4 color;

void main() {
  vec2 place = latitude_longitude(camera_ray(camera, uv));
  color = vec4(developed(exposed(environment * finite(textureLod(sky, place, 0.0)).rgb)), 1);
}
