/* Every mesh's vertices end to end, and a part for each time that a node shows one. */
#include "media/scene/scene.h"

#include <assimp/cimport.h>
#include <math.h>

enum { MOST_TRIANGLES = 50000000, MOST_PARTS = 200000 };

typedef struct aiVector3D vector;

/* Where a mesh's vertices and indices start, from 1; the indices in their own order, and mirrored. */
typedef struct placed_mesh {
  uint32_t vertices, indices[2];
} placed_mesh;

typedef struct geometry {
  arena arena;
  const struct aiScene *scene;
  placed_mesh *placed;
  LIST(vector) positions, normals;
  LIST(struct aiVector2D) uvs;
  LIST(struct aiColor4D) tangents, colors;
  LIST(uint32_t) indices;
  uint64_t triangles, parts;
  float low[3], high[3];
} geometry;

#define APPEND(list, ...) (*(__typeof__((list).items))need(LIST_ADD(&all->arena, list)) = (__VA_ARGS__))

static void *need(void *memory) {
  if (!memory)
    refuse("limit", "it needs too much memory");
  return memory;
}

static vector plus(vector a, vector b, float times) {
  return (vector){a.x + b.x * times, a.y + b.y * times, a.z + b.z * times};
}

/* The directions in which u and v grow, two to a vertex. assimp's v points up, as normal maps' green does. */
static const vector *find_axes(geometry *all, const struct aiMesh *mesh) {
  vector *axes = need(ARENA_NEW(&all->arena, vector, (size_t)2 * mesh->mNumVertices));
  const vector *at = mesh->mVertices, *uv = mesh->mTextureCoords[0], zero = {0};
  for (unsigned face = 0; uv && face < mesh->mNumFaces; face++) {
    const unsigned *corner = mesh->mFaces[face].mIndices;
    vector a = plus(at[corner[1]], at[corner[0]], -1), b = plus(at[corner[2]], at[corner[0]], -1);
    vector s = plus(uv[corner[1]], uv[corner[0]], -1), t = plus(uv[corner[2]], uv[corner[0]], -1);
    float sign = copysignf(1, s.x * t.y - s.y * t.x);
    for (int i = 0; i < 3; i++) {
      vector *pair = &axes[(size_t)2 * corner[i]];
      pair[0] = plus(pair[0], plus(plus(zero, a, t.y), b, -s.y), sign);
      pair[1] = plus(pair[1], plus(plus(zero, b, s.x), a, -t.x), sign);
    }
  }
  return axes;
}

static struct aiColor4D tangent_of(vector normal, vector along_u, vector along_v) {
  vector tangent = plus(along_u, normal, -aiVector3DotProduct(&normal, &along_u)), across;
  if (!(aiVector3Length(&tangent) > 0))
    aiVector3CrossProduct(&tangent, fabsf(normal.y) < 0.9F ? &(vector){0, 1, 0} : &(vector){0, 0, -1},
                          &normal);
  aiVector3NormalizeSafe(&tangent);
  aiVector3CrossProduct(&across, &normal, &tangent);
  return (struct aiColor4D){tangent.x, tangent.y, tangent.z,
                            aiVector3DotProduct(&across, &along_v) < 0 ? -1 : 1};
}

static void add_vertices(geometry *all, const struct aiMesh *mesh) {
  const vector *own = mesh->mTangents, *axes = own ? NULL : find_axes(all, mesh);
  for (size_t i = 0; i < mesh->mNumVertices; i++) {
    vector normal = mesh->mNormals ? mesh->mNormals[i] : (vector){0},
           uv = mesh->mTextureCoords[0] ? mesh->mTextureCoords[0][i] : (vector){0, 1, 0};
    normal = aiVector3Length(&normal) > 0 ? normal : (vector){0, 0, 1};
    aiVector3Normalize(&normal);
    APPEND(all->positions, mesh->mVertices[i]);
    APPEND(all->normals, normal);
    APPEND(all->uvs, (struct aiVector2D){uv.x, 1 - uv.y});
    APPEND(all->tangents,
           tangent_of(normal, own ? own[i] : axes[2 * i], own ? mesh->mBitangents[i] : axes[2 * i + 1]));
    APPEND(all->colors, mesh->mColors[0] ? mesh->mColors[0][i] : (struct aiColor4D){1, 1, 1, 1});
  }
}

/* A mirrored part's triangles are turned over, so that their fronts stay counter-clockwise. */
static uint32_t first_index(geometry *all, unsigned index, bool mirrored) {
  const struct aiMesh *mesh = all->scene->mMeshes[index];
  placed_mesh *placed = &all->placed[index];
  if (!placed->vertices) {
    placed->vertices = all->positions.count + 1;
    add_vertices(all, mesh);
  }
  if (!placed->indices[mirrored]) {
    placed->indices[mirrored] = all->indices.count + 1;
    for (unsigned face = 0; face < mesh->mNumFaces; face++)
      for (int i = 0; i < 3; i++)
        APPEND(all->indices, placed->vertices - 1 + mesh->mFaces[face].mIndices[mirrored ? 2 - i : i]);
  }
  return placed->indices[mirrored] - 1;
}

static void widen_bounds(geometry *all, const struct aiMesh *mesh, const struct aiMatrix4x4 *place) {
  for (size_t i = 0; i < (size_t)3 * mesh->mNumFaces; i++) {
    vector at = mesh->mVertices[mesh->mFaces[i / 3].mIndices[i % 3]];
    aiTransformVecByMatrix4(&at, place);
    const float point[] = {at.x, at.y, at.z};
    for (int axis = 0; axis < 3; axis++) {
      if (!isfinite(point[axis]))
        refuse("bad-file", "a vertex is not at a finite place");
      all->low[axis] = fminf(all->low[axis], point[axis]);
      all->high[axis] = fmaxf(all->high[axis], point[axis]);
    }
  }
}

/* Points and lines are left out. */
static bool is_surface(const struct aiMesh *mesh) {
  bool triangles = mesh->mNumFaces;
  for (unsigned face = 0; face < mesh->mNumFaces; face++)
    triangles &= mesh->mFaces[face].mNumIndices == 3;
  return triangles;
}

static void put_parts(geometry *all, const struct aiNode *node, struct aiMatrix4x4 place) {
  aiMultiplyMatrix4(&place, &node->mTransformation);
  for (unsigned i = 0; i < node->mNumMeshes; i++) {
    const struct aiMesh *mesh = all->scene->mMeshes[node->mMeshes[i]];
    if (!is_surface(mesh))
      continue;
    all->triangles += mesh->mNumFaces;
    if (++all->parts > MOST_PARTS || all->triangles > MOST_TRIANGLES)
      refuse("limit", "it has over 50,000,000 triangles or 200,000 parts");
    widen_bounds(all, mesh, &place);
    uint32_t part[] = {first_index(all, node->mMeshes[i], aiMatrix4Determinant(&place) < 0),
                       3 * mesh->mNumFaces, mesh->mMaterialIndex};
    put_record("part", part, sizeof part);
    put_matrix("model", place);
  }
  for (unsigned i = 0; i < node->mNumChildren; i++)
    put_parts(all, node->mChildren[i], place);
}

#define PUT_LIST(name, list) put_record(name, (list).items, (uint64_t)(list).count * sizeof *(list).items)

void put_geometry(const struct aiScene *scene) {
  geometry all = {
      .scene = scene, .low = {INFINITY, INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY, -INFINITY}};
  struct aiMatrix4x4 identity;
  aiIdentityMatrix4(&identity);
  all.placed = need(ARENA_NEW(&all.arena, placed_mesh, scene->mNumMeshes));
  put_parts(&all, scene->mRootNode, identity);
  if (!all.triangles)
    refuse("bad-file", "it has no triangles");
  PUT_FLOATS("bounds", all.low[0], all.low[1], all.low[2], all.high[0], all.high[1], all.high[2]);
  PUT_LIST("position", all.positions);
  PUT_LIST("normal", all.normals);
  PUT_LIST("tangent", all.tangents);
  PUT_LIST("uv", all.uvs);
  PUT_LIST("color", all.colors);
  PUT_LIST("indices", all.indices);
  arena_free(&all.arena);
}
