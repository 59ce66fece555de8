#include "media/scene/tangents.h"

#include "media/bands.h"
#include "media/scene/algebra.h"
#include "media/scene/spread.h"
#include "media/scene/vertices.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_SHARE = 16384 };

typedef struct surface {
  uint32_t vertex_count, index_count;
  const uint32_t *indices;
  const float *positions, *normals, *uvs;
  float *tangents; /* zero at first */
} surface;

static surface surface_of(const model_primitive *primitive, int uv) {
  bool has_faces = primitive->topology == TOPOLOGY_TRIANGLES && primitive->attributes[uv];
  return (surface){.vertex_count = primitive->vertex_count,
                   .index_count = has_faces ? primitive->index_count : 0,
                   .indices = primitive->indices,
                   .positions = primitive->attributes[ATTRIBUTE_POSITION],
                   .normals = primitive->attributes[ATTRIBUTE_NORMAL],
                   .uvs = primitive->attributes[uv]};
}

/* 1, or -1 if the picture is mirrored on the face, or 0 if the face has none of it. A normal map's green
 * points up, against v. */
static inline int handedness(const float *uvs, const uint32_t corners[3]) {
  const float *a = uvs + (size_t)2 * corners[0], *b = uvs + (size_t)2 * corners[1],
              *c = uvs + (size_t)2 * corners[2];
  float one = (b[1] - a[1]) * (c[0] - a[0]), other = (b[0] - a[0]) * (c[1] - a[1]);
  return (one > other) - (one < other);
}

/* Abramowitz and Stegun's 4.4.45, which is within 0.0001. */
static inline float angle_of(float cosine) {
  float x = fabsf(cosine) < 1 ? fabsf(cosine) : 1;
  float angle = sqrtf(1 - x) * (1.5707288F + x * (-0.2121144F + x * (0.0742610F - 0.0187293F * x)));
  return cosine < 0 ? (float)M_PI - angle : angle;
}

static inline void add_corner(const surface *surface, size_t vertex, vec3 along_u, vec3 out, vec3 back,
                              int side) {
  vec3 normal = vec3_at(surface->normals, 3 * vertex);
  along_u = vec3_across(along_u, normal);
  out = vec3_across(out, normal);
  back = vec3_across(back, normal);
  float lengths = sqrtf(vec3_dot(out, out)) * sqrtf(vec3_dot(back, back));
  float length = sqrtf(vec3_dot(along_u, along_u));
  if (!(lengths > 0 && length > 0))
    return;
  float angle = angle_of(-vec3_dot(out, back) / lengths), *sum = surface->tangents + 4 * vertex;
  vec3_store(sum, 0, vec3_plus(vec3_at(sum, 0), along_u, angle / length));
  sum[3] += (float)side * angle;
}

/* Adds only to the `count` vertices from `first`, which are this thread's. */
static void add_face(const surface *surface, const uint32_t corners[3], uint32_t first, uint32_t count) {
  int side = handedness(surface->uvs, corners);
  vec3 edges[3];
  float v[3];
  for (size_t i = 0; i < 3; i++) {
    edges[i] = vec3_minus(vec3_at(surface->positions, (size_t)3 * corners[(i + 1) % 3]),
                          vec3_at(surface->positions, (size_t)3 * corners[i]));
    v[i] = surface->uvs[(size_t)2 * corners[i] + 1];
  }
  vec3 along_u = vec3_times(vec3_plus(vec3_times(edges[0], v[0] - v[2]), edges[2], v[0] - v[1]), (float)side);
  for (size_t i = 0; i < 3; i++)
    if (corners[i] - first < count)
      add_corner(surface, corners[i], along_u, edges[i], edges[(i + 2) % 3], side);
}

static void store_tangent(float *tangents, size_t vertex, vec3 along_u, float side, vec3 normal) {
  vec3 tangent = vec3_unit(vec3_across(along_u, normal), (vec3){0});
  vec3_store(tangents, 4 * vertex, vec3_dot(tangent, tangent) > 0 ? tangent : vec3_any_across(normal));
  tangents[4 * vertex + 3] = side < 0 ? -1 : 1;
}

/* Each thread looks at every face, so the sums are made in one order, however many threads there are. */
static void make_share(void *context, uint32_t first, uint32_t end) {
  const surface *surface = context;
  uint32_t count = end - first;
  for (const uint32_t *at = surface->indices; at < surface->indices + surface->index_count; at += 3)
    if (at[0] - first < count || at[1] - first < count || at[2] - first < count)
      add_face(surface, at, first, count);
  for (size_t i = first; i < end; i++)
    store_tangent(surface->tangents, i, vec3_at(surface->tangents, 4 * i), surface->tangents[4 * i + 3],
                  vec3_at(surface->normals, 3 * i));
}

static float *make_tangents(surface surface) {
  uint32_t share = surface.vertex_count / bands_threads() + 1;
  surface.tangents = model_alloc(surface.vertex_count, 4 * sizeof(float));
  spread(surface.vertex_count, share < LEAST_SHARE ? LEAST_SHARE : share, make_share, &surface);
  return surface.tangents;
}

static void make_unit(model_primitive *primitive) {
  const float *given = primitive->attributes[ATTRIBUTE_TANGENT],
              *normals = primitive->attributes[ATTRIBUTE_NORMAL];
  int sound = 1;
  for (size_t i = 0; i < primitive->vertex_count; i++) {
    vec3 tangent = vec3_at(given, 4 * i);
    sound &= (fabsf(vec3_dot(tangent, tangent) - 1) < 1e-4F) & (fabsf(given[4 * i + 3]) == 1) &
             (fabsf(vec3_dot(tangent, vec3_at(normals, 3 * i))) < 0.01F);
  }
  if (sound)
    return;
  float *tangents = model_alloc(primitive->vertex_count, 4 * sizeof(float));
  for (size_t i = 0; i < primitive->vertex_count; i++)
    store_tangent(tangents, i, vec3_at(given, 4 * i), given[4 * i + 3], vec3_at(normals, 3 * i));
  primitive->attributes[ATTRIBUTE_TANGENT] = tangents;
}

void tangents_complete(model_primitive *primitive, const model_texture *normal_map) {
  int uv = normal_map && normal_map->uv ? ATTRIBUTE_UV1 : ATTRIBUTE_UV;
  if (primitive->attributes[ATTRIBUTE_TANGENT])
    make_unit(primitive);
  else
    primitive->attributes[ATTRIBUTE_TANGENT] = make_tangents(surface_of(primitive, uv));
}
