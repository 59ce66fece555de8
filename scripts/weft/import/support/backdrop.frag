#include "develop.glsl"
#include "weft/camera.glsl"
#include "weft/color.glsl"
#include "weft/lighting.glsl"
uniform WeftCamera camera;
#if CUBE
uniform samplerCube sky;
#define PLACE(ray) (ray)
#else
uniform sampler2D sky;
#define PLACE(ray) latitude_longitude(ray)
#endif
uniform float environment;
in vec2 uv;
out vec4 color;

void main() {
  vec4 light = textureLod(sky, PLACE(camera_ray(camera, uv)), 0.0);
  color = vec4(developed(exposed(environment * finite(light).rgb)), 1);
}
