#include "media/scene/scene.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/version.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define MOST_BYTES (UINT64_C(4) << 30)

enum { MOST_SECONDS = 60 };

void put_record(const char *name, const void *data, uint64_t bytes) {
  fwrite(name, strlen(name) + 1, 1, stdout);
  fwrite(&bytes, sizeof bytes, 1, stdout);
  if (bytes)
    fwrite(data, bytes, 1, stdout);
}

void put_matrix(const char *name, struct aiMatrix4x4 matrix) {
  aiTransposeMatrix4(&matrix);
  put_record(name, &matrix, sizeof matrix);
}

_Noreturn void refuse(const char *code, const char *reason) {
  put_record(code, reason, strlen(reason));
  exit(1);
}

static bool is_gltf(const struct aiScene *scene) {
  const struct aiMetadata *about = scene->mMetaData;
  for (unsigned i = 0; about && i < about->mNumProperties; i++)
    if (!strcmp(about->mKeys[i].data, "SourceAsset_Format") && about->mValues[i].mType == AI_AISTRING)
      return strstr(((const struct aiString *)about->mValues[i].mData)->data, "glTF");
  return false;
}

/* Before 5.3, assimp took a glTF camera's horizontal angle to be the vertical one times the aspect. */
static float vertical_angle(const struct aiCamera *camera, bool gltf) {
  float aspect = camera->mAspect > 0 ? camera->mAspect : 1;
  if (gltf && aiGetVersionMajor() * 100 + aiGetVersionMinor() < 503)
    return camera->mHorizontalFOV / aspect;
  return 2 * atanf(tanf(camera->mHorizontalFOV / (gltf ? 2.0F : 1.0F)) / aspect);
}

/* A glTF camera sits at its node's origin and looks down -z, whatever assimp adds. */
static void put_cameras(const struct aiScene *scene, const struct aiNode *node, struct aiMatrix4x4 place,
                        bool gltf) {
  aiMultiplyMatrix4(&place, &node->mTransformation);
  for (unsigned i = 0; i < scene->mNumCameras; i++) {
    const struct aiCamera *camera = scene->mCameras[i];
    if (strcmp(camera->mName.data, node->mName.data) != 0)
      continue;
    struct aiVector3D eye = gltf ? (struct aiVector3D){0} : camera->mPosition, ahead = camera->mLookAt,
                      up = camera->mUp;
    put_record("camera", camera->mName.data, camera->mName.length);
    put_matrix("place", place);
    PUT_FLOATS("pose", eye.x, eye.y, eye.z, ahead.x, ahead.y, ahead.z, up.x, up.y, up.z);
    PUT_FLOATS("lens", vertical_angle(camera, gltf), camera->mAspect, camera->mClipPlaneNear,
               camera->mClipPlaneFar, camera->mOrthographicWidth);
  }
  for (unsigned i = 0; i < node->mNumChildren; i++)
    put_cameras(scene, node->mChildren[i], place, gltf);
}

int main(int count, char **arguments) {
  if (count != 2)
    return 2;
#ifndef __SANITIZE_ADDRESS__
  setrlimit(RLIMIT_AS, &(struct rlimit){MOST_BYTES, MOST_BYTES});
#endif
  setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_SECONDS, MOST_SECONDS + 1});
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  const struct aiScene *scene =
      aiImportFileEx(arguments[1],
                     aiProcess_Triangulate | aiProcess_SortByPType | aiProcess_GenNormals |
                         aiProcess_JoinIdenticalVertices | aiProcess_ValidateDataStructure,
                     &scene_files);
  if (!scene || !scene->mRootNode)
    refuse(strstr(aiGetErrorString(), "bad_alloc") ? "limit" : "bad-file", aiGetErrorString());
  struct aiMatrix4x4 identity;
  aiIdentityMatrix4(&identity);
  put_geometry(scene);
  put_materials(scene, is_gltf(scene));
  put_cameras(scene, scene->mRootNode, identity, is_gltf(scene));
  put_record("end", NULL, 0);
  return fflush(stdout) != 0;
}
