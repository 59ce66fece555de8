#include "media/scene/tangents.h"

#include "base/hash.h"
#include "media/bands.h"
#include "media/scene/algebra.h"
#include "media/scene/spread.h"
#include "media/scene/vertices.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_SHARE = 16384 };
enum { SIDE_PLAIN = 1, SIDE_MIRRORED = 2, SIDE_BOTH = 3 };

typedef struct surface {
  uint32_t vertex_count, index_count;
  const uint32_t *indices;
  const float *positions, *normals, *uvs;
  const uint32_t *twins; /* for each vertex, the first that is just like it; NULL if not looked for */
  float *tangents;       /* zero at first */
} surface;

static surface surface_of(const model_primitive *primitive, const model_texture *normal_map) {
  int uv = normal_map && normal_map->uv ? ATTRIBUTE_UV1 : ATTRIBUTE_UV;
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
  for (size_t i = 0; surface.twins && i < surface.vertex_count; i++)
    memmove(surface.tangents + 4 * i, surface.tangents + (size_t)4 * surface.twins[i], 4 * sizeof(float));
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

/* For each vertex, the kinds of face that it is a corner of. */
static uint8_t *find_sides(const surface *surface) {
  uint8_t *sides = MODEL_NEW(uint8_t, surface->vertex_count);
  for (size_t first = 0; first < surface->index_count; first += 3) {
    int side = handedness(surface->uvs, surface->indices + first);
    for (size_t i = first; side && i < first + 3; i++)
      sides[surface->indices[i]] |= side > 0 ? SIDE_PLAIN : SIDE_MIRRORED;
  }
  return sides;
}

/* The new vertices come after the file's own. */
static void part_sides(model_primitive *primitive, const surface *surface, const uint8_t *sides) {
  uint32_t count = surface->vertex_count;
  uint32_t *sources = MODEL_NEW(uint32_t, (size_t)2 * count), *mirrored = MODEL_NEW(uint32_t, count);
  for (uint32_t i = 0; i < surface->vertex_count; i++) {
    sources[i] = i;
    mirrored[i] = sides[i] == SIDE_BOTH ? count++ : i;
    sources[mirrored[i]] = i;
  }
  uint32_t *indices = model_copy(surface->indices, surface->index_count, sizeof *indices);
  for (size_t i = 0; i < surface->index_count; i++)
    if (handedness(surface->uvs, surface->indices + i / 3 * 3) < 0)
      indices[i] = mirrored[indices[i]];
  primitive->indices = indices;
  vertices_gather(primitive, sources, count);
  free(sources);
  free(mirrored);
}

typedef struct face_survey {
  const surface *surface;
  atomic_int sides;
} face_survey;

static void survey_share(void *context, uint32_t first, uint32_t end) {
  face_survey *survey = context;
  const surface *surface = survey->surface;
  int sides = 0;
  for (size_t face = first; face < end; face++) {
    int side = handedness(surface->uvs, surface->indices + 3 * face);
    sides |= (side > 0) * SIDE_PLAIN | (side < 0) * SIDE_MIRRORED;
  }
  survey->sides |= sides;
}

void tangents_part_mirrors(model_primitive *primitive, const model_texture *normal_map) {
  if (!normal_map || primitive->attributes[ATTRIBUTE_TANGENT])
    return;
  const surface surface = surface_of(primitive, normal_map);
  face_survey survey = {.surface = &surface};
  spread(surface.index_count / 3, 8 * LEAST_SHARE, survey_share, &survey);
  if (survey.sides != SIDE_BOTH)
    return;
  uint8_t *sides = find_sides(&surface);
  if (memchr(sides, SIDE_BOTH, surface.vertex_count))
    part_sides(primitive, &surface, sides);
  free(sides);
}

typedef struct vertex_key {
  uint32_t position[3], normal[3], uv[2], side;
} vertex_key;

static vertex_key key_of(const surface *surface, const uint8_t *sides, size_t vertex) {
  vertex_key key = {.side = sides[vertex]};
  memcpy(key.position, surface->positions + 3 * vertex, sizeof key.position);
  memcpy(key.normal, surface->normals + 3 * vertex, sizeof key.normal);
  memcpy(key.uv, surface->uvs + 2 * vertex, sizeof key.uv);
  return key;
}

static const uint32_t *find_twins(const surface *surface) {
  size_t size = (size_t)2 * surface->vertex_count;
  uint32_t *table = MODEL_NEW(uint32_t, size); /* of vertices, from 1 */
  uint32_t *twins = MODEL_NEW(uint32_t, surface->vertex_count);
  uint8_t *sides = find_sides(surface);
  for (uint32_t i = 0; i < surface->vertex_count; i++) {
    vertex_key key = key_of(surface, sides, i);
    size_t at = hash_bytes(0, &key, sizeof key) % size;
    for (; table[at]; at = (at + 1) % size) {
      vertex_key other = key_of(surface, sides, table[at] - 1);
      if (!memcmp(&key, &other, sizeof key))
        break;
    }
    table[at] = table[at] ? table[at] : i + 1;
    twins[i] = table[at] - 1;
  }
  free(table);
  free(sides);
  return twins;
}

/* Faces are neighbours if their corners are alike, whatever the indices say. That is worth finding out only
 * where few vertices are shared: an exporter that shares them has merged those that are alike. */
static void join_twins(surface *surface) {
  if (!surface->index_count || surface->vertex_count < surface->index_count / 3)
    return;
  surface->twins = find_twins(surface);
  uint32_t *indices = MODEL_NEW(uint32_t, surface->index_count);
  for (uint32_t i = 0; i < surface->index_count; i++)
    indices[i] = surface->twins[surface->indices[i]];
  surface->indices = indices;
}

static float *morphed(const float *vectors, const float *deltas, size_t count) {
  float *sums = model_copy(vectors, count, sizeof(vec3));
  for (size_t i = 0; deltas && i < 3 * count; i++)
    sums[i] += deltas[i];
  return sums;
}

/* The deltas that turn the tangents into those of the surface at the target's full weight. */
static const float *tangent_deltas(surface surface, const model_target *target, const float *tangents) {
  float *positions = morphed(surface.positions, target->deltas[ATTRIBUTE_POSITION], surface.vertex_count);
  float *normals = morphed(surface.normals, target->deltas[ATTRIBUTE_NORMAL], surface.vertex_count);
  for (size_t i = 0; i < surface.vertex_count; i++)
    vec3_store(normals, 3 * i, vec3_unit(vec3_at(normals, 3 * i), vec3_at(surface.normals, 3 * i)));
  surface.positions = positions;
  surface.normals = normals;
  float *turned = make_tangents(surface), *deltas = model_alloc(surface.vertex_count, sizeof(vec3));
  for (size_t i = 0; i < surface.vertex_count; i++)
    vec3_store(deltas, 3 * i, vec3_minus(vec3_at(turned, 4 * i), vec3_at(tangents, 4 * i)));
  free(positions);
  free(normals);
  free(turned);
  return deltas;
}

void tangents_complete(model_primitive *primitive, const model_texture *normal_map) {
  if (primitive->attributes[ATTRIBUTE_TANGENT]) {
    make_unit(primitive);
    return;
  }
  surface surface = surface_of(primitive, normal_map);
  if (normal_map)
    join_twins(&surface);
  const float *tangents = primitive->attributes[ATTRIBUTE_TANGENT] = make_tangents(surface);
  for (uint32_t i = 0; i < primitive->target_count; i++) {
    model_target *target = &primitive->targets[i];
    bool turns = normal_map && (target->deltas[ATTRIBUTE_POSITION] || target->deltas[ATTRIBUTE_NORMAL]);
    target->deltas[ATTRIBUTE_TANGENT] = turns ? tangent_deltas(surface, target, tangents) : NULL;
  }
}
