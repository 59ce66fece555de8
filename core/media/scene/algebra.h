/* Vectors, matrices and boxes. */
#ifndef WEFT_MEDIA_SCENE_ALGEBRA_H
#define WEFT_MEDIA_SCENE_ALGEBRA_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct vec3 {
  float x, y, z;
} vec3;

typedef struct mat4 {
  float at[16]; /* by column */
} mat4;

typedef struct box {
  vec3 low, high;
} box;

extern const mat4 mat4_identity;
extern const box box_empty;

static inline vec3 vec3_of(float x, float y, float z) {
  vec3 made = {x, y, z};
  return made;
}

static inline vec3 vec3_at(const float *floats, size_t first) {
  return vec3_of(floats[first], floats[first + 1], floats[first + 2]);
}

static inline void vec3_store(float *floats, size_t first, vec3 value) {
  floats[first] = value.x;
  floats[first + 1] = value.y;
  floats[first + 2] = value.z;
}

static inline vec3 vec3_times(vec3 a, float factor) {
  return vec3_of(a.x * factor, a.y * factor, a.z * factor);
}

/* a + b * factor */
static inline vec3 vec3_plus(vec3 a, vec3 b, float factor) {
  return vec3_of(a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor);
}

static inline vec3 vec3_minus(vec3 a, vec3 b) {
  return vec3_of(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline float vec3_dot(vec3 a, vec3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 vec3_cross(vec3 a, vec3 b) {
  return vec3_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* What is left of `a` at right angles to a unit vector. */
static inline vec3 vec3_across(vec3 a, vec3 unit) {
  return vec3_plus(a, unit, -vec3_dot(a, unit));
}

/* Its direction, or `otherwise` if it has none. */
static inline vec3 vec3_unit(vec3 a, vec3 otherwise) {
  double square = (double)a.x * a.x + (double)a.y * a.y + (double)a.z * a.z;
  return square > 1e-70 && square < 1e70 ? vec3_times(a, (float)(1 / sqrt(square))) : otherwise;
}

/* Of a triangle whose corners run counter-clockwise, or `otherwise` if it has no area. */
static inline vec3 vec3_face_normal(vec3 a, vec3 b, vec3 c, vec3 otherwise) {
  return vec3_unit(vec3_cross(vec3_minus(b, a), vec3_minus(c, a)), otherwise);
}

/* Some unit vector at right angles to a unit vector. */
vec3 vec3_any_across(vec3 unit);

static inline vec3 mat4_point(const mat4 *matrix, vec3 point) {
  vec3 moved = vec3_plus(vec3_at(matrix->at, 12), vec3_at(matrix->at, 0), point.x);
  return vec3_plus(vec3_plus(moved, vec3_at(matrix->at, 4), point.y), vec3_at(matrix->at, 8), point.z);
}

mat4 mat4_at(const float *floats, size_t first);
mat4 mat4_compose(const float translation[3], const float rotation[4], const float scale[3]);

/* `second` applies first. */
mat4 mat4_multiply(const mat4 *first, const mat4 *second);

bool mat4_mirrors(const mat4 *matrix);

static inline void box_widen(box *bounds, vec3 point) {
  bounds->low.x = point.x < bounds->low.x ? point.x : bounds->low.x;
  bounds->low.y = point.y < bounds->low.y ? point.y : bounds->low.y;
  bounds->low.z = point.z < bounds->low.z ? point.z : bounds->low.z;
  bounds->high.x = point.x > bounds->high.x ? point.x : bounds->high.x;
  bounds->high.y = point.y > bounds->high.y ? point.y : bounds->high.y;
  bounds->high.z = point.z > bounds->high.z ? point.z : bounds->high.z;
}

/* Widens `bounds` to hold another box, once a matrix has moved that. */
void box_include(box *bounds, const box *other, const mat4 *matrix);

bool all_finite(const float *floats, size_t count);

#ifdef __cplusplus
}
#endif

#endif
