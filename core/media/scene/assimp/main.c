#include "media/scene/assimp/import.h"

#include "media/scene/algebra.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <string.h>

static const float *matrix_of(struct aiMatrix4x4 matrix) {
  aiTransposeMatrix4(&matrix);
  return model_copy(&matrix, 1, sizeof matrix);
}

/* A node under the camera's own, whose -z is where it looks. */
static uint32_t add_aim(model *model, const struct aiCamera *camera, uint32_t parent) {
  mat4 *aim = model_copy(&mat4_identity, 1, sizeof *aim);
  vec3 back = {-camera->mLookAt.x, -camera->mLookAt.y, -camera->mLookAt.z};
  vec3 up = {camera->mUp.x, camera->mUp.y, camera->mUp.z};
  vec3_store(aim->at, 0, vec3_cross(up, back));
  vec3_store(aim->at, 4, up);
  vec3_store(aim->at, 8, back);
  vec3_store(aim->at, 12, (vec3){camera->mPosition.x, camera->mPosition.y, camera->mPosition.z});
  model_add_node(model, camera->mName.data, (int32_t)parent)->matrix = aim->at;
  return model->nodes.count - 1;
}

static void import_camera(model *model, const struct aiCamera *camera, uint32_t node) {
  float aspect = camera->mAspect > 0 ? camera->mAspect : 1;
  *MODEL_ADD(model->cameras) = (model_camera){.name = camera->mName.data,
                                              .node = add_aim(model, camera, node),
                                              .near = camera->mClipPlaneNear,
                                              .far = camera->mClipPlaneFar,
                                              .fov = 2 * atanf(tanf(camera->mHorizontalFOV) / aspect),
                                              .aspect = camera->mAspect,
                                              .width = 2 * camera->mOrthographicWidth,
                                              .height = 2 * camera->mOrthographicWidth / aspect};
}

static void import_node(model *model, const struct aiScene *scene, const struct aiNode *node,
                        int32_t parent) {
  uint32_t index = model->nodes.count;
  model_add_node(model, node->mName.data, parent)->matrix = matrix_of(node->mTransformation);
  for (unsigned i = 0; i < node->mNumMeshes; i++)
    model_add_part(model, node->mMeshes[i], index);
  for (unsigned i = 0; i < scene->mNumCameras; i++)
    if (!strcmp(scene->mCameras[i]->mName.data, node->mName.data))
      import_camera(model, scene->mCameras[i], index);
  for (unsigned i = 0; i < node->mNumChildren; i++)
    import_node(model, scene, node->mChildren[i], (int32_t)index);
}

static void import(model *model, const char *path) {
  const struct aiScene *scene =
      aiImportFileEx(path,
                     aiProcess_Triangulate | aiProcess_SortByPType | aiProcess_GenNormals |
                         aiProcess_JoinIdenticalVertices | aiProcess_ValidateDataStructure,
                     &scene_files);
  if (!scene || !scene->mRootNode)
    refuse(strstr(aiGetErrorString(), "bad_alloc") ? "limit" : "bad-file", "%s", aiGetErrorString());
  import_geometry(model, scene);
  import_materials(model, scene);
  import_node(model, scene, scene->mRootNode, NONE);
}

int main(int count, char **arguments) {
  return reader_main(count, arguments, import);
}
