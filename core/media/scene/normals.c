#include "media/scene/normals.h"

#include "media/scene/algebra.h"
#include "media/scene/vertices.h"

static const vec3 FORWARD = {0, 0, 1};

static bool are_unit(const float *normals, size_t count) {
  int unit = 1;
  for (size_t i = 0; i < count; i++) {
    vec3 normal = vec3_at(normals, 3 * i);
    unit &= fabsf(vec3_dot(normal, normal) - 1) < 1e-4F;
  }
  return unit;
}

/* Of the triangle whose nine floats start at `first`, moved by any deltas. */
static vec3 face_normal(const float *positions, const float *deltas, size_t first, vec3 otherwise) {
  vec3 corners[3];
  for (size_t i = 0; i < 3; i++)
    corners[i] =
        vec3_plus(vec3_at(positions, first + 3 * i), deltas ? vec3_at(deltas, first + 3 * i) : (vec3){0}, 1);
  return vec3_face_normal(corners[0], corners[1], corners[2], otherwise);
}

/* A normal with no direction takes that of a face at its vertex. */
static void make_unit(model_primitive *primitive) {
  const float *given = primitive->attributes[ATTRIBUTE_NORMAL],
              *positions = primitive->attributes[ATTRIBUTE_POSITION];
  float *normals = model_alloc(primitive->vertex_count, sizeof(vec3));
  for (size_t i = 0; given && i < primitive->vertex_count; i++)
    vec3_store(normals, 3 * i, vec3_unit(vec3_at(given, 3 * i), (vec3){0}));
  for (size_t i = 0; i < primitive->index_count; i++) {
    size_t at = (size_t)3 * primitive->indices[i];
    if (vec3_dot(vec3_at(normals, at), vec3_at(normals, at)) > 0)
      continue;
    float face[9] = {0};
    for (size_t k = 0; primitive->topology == TOPOLOGY_TRIANGLES && k < 3; k++)
      vec3_store(face, 3 * k, vec3_at(positions, (size_t)3 * primitive->indices[i / 3 * 3 + k]));
    vec3_store(normals, at, face_normal(face, NULL, 0, FORWARD));
  }
  primitive->attributes[ATTRIBUTE_NORMAL] = normals;
}

static void store_thrice(float *floats, size_t first, vec3 value) {
  for (size_t i = 0; i < 3; i++)
    vec3_store(floats, first + 3 * i, value);
}

/* The deltas that turn each face's normal into the one that it has at the target's full weight. */
static const float *flat_deltas(const model_primitive *primitive, const float *moves) {
  float *deltas = model_alloc(primitive->vertex_count, sizeof(vec3));
  for (size_t first = 0; first < (size_t)3 * primitive->vertex_count; first += 9) {
    vec3 before = vec3_at(primitive->attributes[ATTRIBUTE_NORMAL], first);
    vec3 after = face_normal(primitive->attributes[ATTRIBUTE_POSITION], moves, first, before);
    store_thrice(deltas, first, vec3_minus(after, before));
  }
  return deltas;
}

static void make_flat(model_primitive *primitive) {
  vertices_separate(primitive);
  float *normals = model_alloc(primitive->vertex_count, sizeof(vec3));
  for (size_t first = 0; first < (size_t)3 * primitive->vertex_count; first += 9)
    store_thrice(normals, first,
                 face_normal(primitive->attributes[ATTRIBUTE_POSITION], NULL, first, FORWARD));
  primitive->attributes[ATTRIBUTE_NORMAL] = normals;
  model_target *targets = primitive->targets;
  for (uint32_t i = 0; i < primitive->target_count; i++) {
    const float *moves = targets[i].deltas[ATTRIBUTE_POSITION];
    targets[i].deltas[ATTRIBUTE_NORMAL] = moves ? flat_deltas(primitive, moves) : NULL;
  }
}

void normals_complete(model_primitive *primitive) {
  const float *given = primitive->attributes[ATTRIBUTE_NORMAL];
  if (!given)
    primitive->attributes[ATTRIBUTE_TANGENT] = NULL; /* as glTF says */
  if (!given && primitive->topology == TOPOLOGY_TRIANGLES)
    make_flat(primitive);
  else if (!given || !are_unit(given, primitive->vertex_count))
    make_unit(primitive);
}
