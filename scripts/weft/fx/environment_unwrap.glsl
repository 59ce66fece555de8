// A cube as a latitude-longitude picture, with up at the top and -z in the middle.
uniform samplerCube source;

const float HALF_TURN = 3.14159265;

vec4 shade(vec2 uv) {
  float around = 2.0 * HALF_TURN * (uv.x - 0.5), down = HALF_TURN * uv.y;
  return textureLod(source, vec3(sin(down) * sin(around), cos(down), -sin(down) * cos(around)), 0.0);
}
