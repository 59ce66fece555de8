#include "media/scene/assimp/import.h"

#include "media/scene/algebra.h"

static const float *import_uvs(const struct aiMesh *mesh, int set) {
  const struct aiVector3D *given = mesh->mTextureCoords[set];
  float *uvs = given ? model_alloc(mesh->mNumVertices, 2 * sizeof(float)) : NULL;
  for (size_t i = 0; given && i < mesh->mNumVertices; i++) {
    uvs[2 * i] = given[i].x;
    uvs[2 * i + 1] = 1 - given[i].y; /* assimp's v points up */
  }
  return uvs;
}

static vec3 vector_of(struct aiVector3D value) {
  return (vec3){value.x, value.y, value.z};
}

static const float *import_tangents(const struct aiMesh *mesh) {
  if (!mesh->mTangents || !mesh->mNormals)
    return NULL;
  float *tangents = model_alloc(mesh->mNumVertices, 4 * sizeof(float));
  for (size_t i = 0; i < mesh->mNumVertices; i++) {
    vec3 tangent = vector_of(mesh->mTangents[i]), across = vec3_cross(vector_of(mesh->mNormals[i]), tangent);
    vec3_store(tangents, 4 * i, tangent);
    tangents[4 * i + 3] = vec3_dot(across, vector_of(mesh->mBitangents[i])) < 0 ? -1 : 1;
  }
  return tangents;
}

/* assimp has sorted the faces, so that all of a mesh's have as many corners. */
static void import_faces(model_primitive *primitive, const struct aiMesh *mesh) {
  unsigned corners = mesh->mNumFaces ? mesh->mFaces[0].mNumIndices : 3;
  uint32_t *indices = model_alloc(mesh->mNumFaces, corners * sizeof *indices);
  for (unsigned face = 0; face < mesh->mNumFaces; face++)
    for (unsigned i = 0; i < corners && mesh->mFaces[face].mNumIndices == corners; i++)
      indices[primitive->index_count++] = mesh->mFaces[face].mIndices[i];
  primitive->indices = indices;
  primitive->topology = corners == 1 ? TOPOLOGY_POINTS : corners == 2 ? TOPOLOGY_LINES : TOPOLOGY_TRIANGLES;
}

void import_geometry(model *model, const struct aiScene *scene) {
  for (unsigned i = 0; i < scene->mNumMeshes; i++) {
    const struct aiMesh *mesh = scene->mMeshes[i];
    model_primitive *primitive = MODEL_ADD(model->primitives);
    primitive->vertex_count = mesh->mNumVertices;
    primitive->material = (int32_t)mesh->mMaterialIndex;
    primitive->attributes[ATTRIBUTE_POSITION] = (const void *)mesh->mVertices;
    primitive->attributes[ATTRIBUTE_NORMAL] = (const void *)mesh->mNormals;
    primitive->attributes[ATTRIBUTE_TANGENT] = import_tangents(mesh);
    primitive->attributes[ATTRIBUTE_UV] = import_uvs(mesh, 0);
    primitive->attributes[ATTRIBUTE_UV1] = import_uvs(mesh, 1);
    primitive->attributes[ATTRIBUTE_COLOR] = (const void *)mesh->mColors[0];
    import_faces(primitive, mesh);
  }
}
