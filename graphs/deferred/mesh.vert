#include "weft/camera.glsl"
uniform WeftCamera camera;
out vec2 uv;
out vec3 normal, place, previous_place;
out vec4 tangent, tint;

void main() {
  place = WEFT_PLACE;
  previous_place = WEFT_PREVIOUS_PLACE;
  uv = weft_uv;
  tint = weft_color;
  normal = transpose(inverse(mat3(weft_model))) * weft_normal;
  tangent = vec4(mat3(weft_model) * weft_tangent.xyz, weft_tangent.w * sign(determinant(weft_model)));
  gl_Position = camera.view_projection * vec4(place, 1);
}
