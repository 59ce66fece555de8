#include "media/scene/assimp/pieces.h"

#include "base/hash.h"
#include "media/scene/assimp/ears.h"
#include "media/scene/report.h"

#include <stdlib.h>

/* It has no padding, so its bytes tell it from another. */
typedef struct vertex {
  vec3 position;
  uint32_t smoothing; /* not 0 while it waits for its normal */
  vec3 normal, tangent;
  float handedness, uvs[2][2];
  struct aiColor4D color;
  uint32_t point;
} vertex;

static const size_t attribute_offsets[ATTRIBUTE_COUNT] = {
    [ATTRIBUTE_POSITION] = offsetof(vertex, position), [ATTRIBUTE_NORMAL] = offsetof(vertex, normal),
    [ATTRIBUTE_TANGENT] = offsetof(vertex, tangent),   [ATTRIBUTE_UV] = offsetof(vertex, uvs[0]),
    [ATTRIBUTE_UV1] = offsetof(vertex, uvs[1]),        [ATTRIBUTE_COLOR] = offsetof(vertex, color),
};

typedef struct welder {
  LIST(vertex) vertices;
  LIST(uint32_t) indices;
  uint32_t *table; /* of vertices, from 1, by their hashes */
  size_t table_size;
  bool has[ATTRIBUTE_COUNT];
} welder;

static vec3 vector_of(struct aiVector3D value) {
  return (vec3){value.x, value.y, value.z};
}

static vertex vertex_of(const struct aiMesh *mesh, unsigned index) {
  vertex made = {.position = vector_of(mesh->mVertices[index]), .color = {1, 1, 1, 1}};
  if (mesh->mNormals)
    made.normal = vec3_unit(vector_of(mesh->mNormals[index]), (vec3){0});
  if (mesh->mTangents && mesh->mBitangents) {
    made.tangent = vector_of(mesh->mTangents[index]);
    float along = vec3_dot(vec3_cross(made.normal, made.tangent), vector_of(mesh->mBitangents[index]));
    made.handedness = along < 0 ? -1 : 1;
  }
  for (int set = 0; set < 2 && mesh->mTextureCoords[set]; set++) {
    made.uvs[set][0] = mesh->mTextureCoords[set][index].x;
    made.uvs[set][1] = 1 - mesh->mTextureCoords[set][index].y; /* assimp's v points up */
  }
  if (mesh->mColors[0])
    made.color = mesh->mColors[0][index];
  return made;
}

static uint32_t *table_place(const welder *welder, const void *bytes) {
  size_t at = hash_bytes(0, bytes, sizeof(vertex)) & (welder->table_size - 1);
  while (welder->table[at] &&
         memcmp((const void *)&welder->vertices.items[welder->table[at] - 1], bytes, sizeof(vertex)) != 0)
    at = (at + 1) & (welder->table_size - 1);
  return &welder->table[at];
}

static void grow_table(welder *welder) {
  free(welder->table);
  welder->table_size = welder->table_size ? 4 * welder->table_size : 16;
  welder->table = MODEL_NEW(uint32_t, welder->table_size);
  for (uint32_t i = 0; i < welder->vertices.count; i++)
    *table_place(welder, &welder->vertices.items[i]) = i + 1;
}

static void add_corner(welder *welder, const vertex *corner) {
  if (welder->vertices.count >= welder->table_size / 2)
    grow_table(welder);
  uint32_t *place = table_place(welder, corner);
  if (!*place) {
    *MODEL_ADD(welder->vertices) = *corner;
    *place = welder->vertices.count;
  }
  *MODEL_ADD(welder->indices) = *place - 1;
}

static welder *welder_for(piece_list *pieces, int32_t material, model_topology topology) {
  for (uint32_t i = pieces->count; i-- > 0;)
    if (pieces->items[i].primitive.material == material && pieces->items[i].primitive.topology == topology)
      return pieces->items[i].welder;
  welder *made = MODEL_NEW(welder, 1);
  *MODEL_ADD(*pieces) = (piece){.primitive = {.topology = topology, .material = material}, .welder = made};
  return made;
}

static vec3 face_normal(vec3 a, vec3 b, vec3 c) {
  vec3 normal = vec3_face_normal(a, b, c, (vec3){0});
  return vec3_plus((vec3){0}, normal, 1); /* with no negative zeros, which would keep equal corners apart */
}

static void supply_normals(vertex corners[3], uint32_t smoothing) {
  for (int i = 0; i < 3; i++) {
    if (vec3_dot(corners[i].normal, corners[i].normal) > 0)
      continue;
    corners[i].smoothing = smoothing;
    if (!smoothing)
      corners[i].normal = face_normal(corners[0].position, corners[1].position, corners[2].position);
  }
}

static void add_simplex(piece_list *pieces, const struct aiMesh *mesh, const struct aiFace *face,
                        face_facts facts) {
  static const model_topology topologies[] = {TOPOLOGY_POINTS, TOPOLOGY_LINES, TOPOLOGY_TRIANGLES};
  unsigned count = face->mNumIndices;
  welder *welder = welder_for(pieces, facts.material, topologies[count - 1]);
  vertex corners[3];
  for (unsigned i = 0; i < count; i++) {
    corners[i] = vertex_of(mesh, face->mIndices[i]);
    corners[i].point = facts.points ? facts.points[face->mIndices[i]] : 0;
  }
  if (count == 3)
    supply_normals(corners, facts.smoothing);
  for (unsigned i = 0; i < count; i++)
    add_corner(welder, &corners[i]);
  welder->has[ATTRIBUTE_POSITION] = true;
  welder->has[ATTRIBUTE_NORMAL] |= count == 3 || vec3_dot(corners[0].normal, corners[0].normal) > 0;
  welder->has[ATTRIBUTE_TANGENT] |= corners[0].handedness != 0;
  welder->has[ATTRIBUTE_UV] |= mesh->mTextureCoords[0] != NULL;
  welder->has[ATTRIBUTE_UV1] |= mesh->mTextureCoords[1] != NULL;
  welder->has[ATTRIBUTE_COLOR] |= mesh->mColors[0] != NULL;
}

static void add_polygon(piece_list *pieces, const struct aiMesh *mesh, const struct aiFace *face,
                        face_facts facts) {
  size_t count = face->mNumIndices;
  vec3 *corners = MODEL_NEW(vec3, count);
  uint32_t *triangles = MODEL_NEW(uint32_t, 3 * (count - 2));
  for (size_t i = 0; i < count; i++)
    corners[i] = vector_of(mesh->mVertices[face->mIndices[i]]);
  ears_clip(corners, face->mNumIndices, triangles);
  for (size_t i = 0; i < 3 * (count - 2); i++)
    triangles[i] = face->mIndices[triangles[i]];
  for (size_t i = 0; i < count - 2; i++)
    add_simplex(pieces, mesh, &(struct aiFace){.mNumIndices = 3, .mIndices = &triangles[3 * i]}, facts);
  free(corners);
  free(triangles);
}

void pieces_add_face(piece_list *pieces, const struct aiMesh *mesh, const struct aiFace *face,
                     face_facts facts) {
  for (unsigned i = 0; i < face->mNumIndices; i++)
    if (face->mIndices[i] >= mesh->mNumVertices)
      refuse("bad-file", "a mesh of %u vertices has the index %u", mesh->mNumVertices, face->mIndices[i]);
  if (face->mNumIndices > 3)
    add_polygon(pieces, mesh, face, facts);
  else if (face->mNumIndices)
    add_simplex(pieces, mesh, face, facts);
}

/* Each face counts by its angle at the vertex, so that it is of no matter how a polygon was cut. */
static void sum_face_normals(welder *welder) {
  for (uint32_t i = 0; i < welder->indices.count; i++) {
    const uint32_t *face = &welder->indices.items[i - i % 3];
    vertex *corner = &welder->vertices.items[face[i % 3]];
    if (!corner->smoothing)
      continue;
    vec3 ahead = vec3_minus(welder->vertices.items[face[(i + 1) % 3]].position, corner->position);
    vec3 behind = vec3_minus(welder->vertices.items[face[(i + 2) % 3]].position, corner->position);
    vec3 across = vec3_cross(ahead, behind), normal = vec3_unit(across, (vec3){0});
    corner->normal =
        vec3_plus(corner->normal, normal, atan2f(vec3_dot(across, normal), vec3_dot(ahead, behind)));
  }
}

/* By position and smoothing, with which a vertex starts. */
static int compare_places(const void *a, const void *b) {
  return memcmp(*(const void *const *)a, *(const void *const *)b, offsetof(vertex, normal));
}

/* The vertices on either side of a seam in a texture share their normal. */
static void smooth_normals(welder *welder) {
  LIST(vertex *) waiting = {0};
  for (uint32_t i = 0; i < welder->vertices.count; i++)
    if (welder->vertices.items[i].smoothing)
      *MODEL_ADD(waiting) = &welder->vertices.items[i];
  if (!waiting.count)
    return;
  sum_face_normals(welder);
  qsort(waiting.items, waiting.count, sizeof(vertex *), compare_places);
  for (uint32_t first = 0, end = 0; first < waiting.count;) {
    vec3 sum = {0};
    for (; end < waiting.count && !compare_places(&waiting.items[first], &waiting.items[end]); end++)
      sum = vec3_plus(sum, waiting.items[end]->normal, 1);
    for (; first < end; first++)
      waiting.items[first]->normal = sum;
  }
  free(waiting.items);
}

static const void *column(const welder *welder, size_t offset, size_t size) {
  char *values = model_alloc(welder->vertices.count, size);
  for (size_t i = 0; i < welder->vertices.count; i++)
    memcpy(values + i * size, (const char *)&welder->vertices.items[i] + offset, size);
  return values;
}

static void finish(piece *piece) {
  welder *welder = piece->welder;
  smooth_normals(welder);
  for (int kind = 0; kind < ATTRIBUTE_COUNT; kind++)
    if (welder->has[kind])
      piece->primitive.attributes[kind] =
          column(welder, attribute_offsets[kind], attribute_kinds[kind].floats * sizeof(float));
  piece->points = column(welder, offsetof(vertex, point), sizeof(uint32_t));
  piece->primitive.vertex_count = welder->vertices.count;
  piece->primitive.indices = welder->indices.items;
  piece->primitive.index_count = welder->indices.count;
  free(welder->vertices.items);
  free(welder->table);
}

void pieces_finish(piece_list *pieces) {
  for (uint32_t i = 0; i < pieces->count; i++)
    finish(&pieces->items[i]);
}
