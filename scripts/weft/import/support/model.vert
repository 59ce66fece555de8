#include "weft/camera.glsl"
uniform WeftCamera camera;
out vec2 uv;
out vec3 place;
centroid out vec3 normal;
centroid out vec4 tangent, tint;

void main() {
  place = WEFT_PLACE;
  uv = weft_uv;
  tint = weft_color;
  // Cofactors turn normals as the inverse transpose does, and exist for a part that is scaled flat.
  mat3 m = mat3(weft_model);
  m /= max(length(m[0]) + length(m[1]) + length(m[2]), 1e-30);
  float side = determinant(m) < 0.0 ? -1.0 : 1.0;
  normal = side * mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * weft_normal;
  normal /= max(length(normal), 1e-30);
  tangent = vec4(m * weft_tangent.xyz, side * weft_tangent.w);
  gl_Position = camera.view_projection * vec4(place, 1);
  gl_PointSize = max(float(weft_size.y) / 360.0, 1.0);
}
