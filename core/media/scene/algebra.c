#include "media/scene/algebra.h"

#include <float.h>
#include <string.h>

const mat4 mat4_identity = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
const box box_empty = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};

vec3 vec3_any_across(vec3 unit) {
  vec3 other = fabsf(unit.y) < 0.9F ? (vec3){0, 1, 0} : (vec3){0, 0, -1};
  return vec3_unit(vec3_cross(other, unit), (vec3){1, 0, 0});
}

mat4 mat4_at(const float *floats, size_t first) {
  mat4 matrix;
  memcpy(matrix.at, floats + first, sizeof matrix.at);
  return matrix;
}

mat4 mat4_compose(const float translation[3], const float rotation[4], const float scale[3]) {
  mat4 matrix = mat4_identity;
  vec3 axis = vec3_at(rotation, 0);
  for (size_t i = 0; i < 3; i++) {
    vec3 column = vec3_at(mat4_identity.at, 4 * i), swing = vec3_times(vec3_cross(axis, column), 2);
    column = vec3_plus(vec3_plus(column, swing, rotation[3]), vec3_cross(axis, swing), 1);
    vec3_store(matrix.at, 4 * i, vec3_times(column, scale[i]));
  }
  vec3_store(matrix.at, 12, vec3_at(translation, 0));
  return matrix;
}

mat4 mat4_multiply(const mat4 *first, const mat4 *second) {
  mat4 product = {0};
  for (size_t column = 0; column < 4; column++)
    for (size_t k = 0; k < 4; k++)
      for (size_t row = 0; row < 4; row++)
        product.at[4 * column + row] += first->at[4 * k + row] * second->at[4 * column + k];
  return product;
}

bool mat4_mirrors(const mat4 *matrix) {
  vec3 axes[3];
  for (size_t i = 0; i < 3; i++)
    axes[i] = vec3_unit(vec3_at(matrix->at, 4 * i), (vec3){0});
  return vec3_dot(vec3_cross(axes[0], axes[1]), axes[2]) < 0;
}

void box_include(box *bounds, const box *other, const mat4 *matrix) {
  vec3 low = other->low, high = other->high;
  for (int i = 0; i < 8 && low.x <= high.x; i++)
    box_widen(bounds, mat4_point(matrix, (vec3){i & 1 ? high.x : low.x, i & 2 ? high.y : low.y,
                                                i & 4 ? high.z : low.z}));
}

bool all_finite(const float *floats, size_t count) {
  int finite = 1;
  for (size_t i = 0; i < count; i++)
    finite &= fabsf(floats[i]) <= FLT_MAX;
  return finite;
}
