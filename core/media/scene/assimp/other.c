/* The formats that Weft takes just as assimp gives them, such as PLY, STL and COLLADA. */
#include "media/scene/algebra.h"
#include "media/scene/assimp/import.h"
#include "media/scene/assimp/load.h"
#include "media/scene/assimp/other_materials.h"
#include "media/scene/assimp/pieces.h"

#include <assimp/cimport.h>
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

/* `firsts` has each mesh's first primitive, and then their count. */
static void import_node(model *model, const struct aiScene *scene, const uint32_t *firsts,
                        const struct aiNode *node, int32_t parent) {
  uint32_t index = model->nodes.count;
  model_add_node(model, node->mName.data, parent)->matrix = matrix_of(node->mTransformation);
  for (unsigned i = 0; i < node->mNumMeshes; i++)
    for (uint32_t primitive = firsts[node->mMeshes[i]]; primitive < firsts[node->mMeshes[i] + 1]; primitive++)
      model_add_part(model, primitive, index);
  for (unsigned i = 0; i < scene->mNumCameras; i++)
    if (!strcmp(scene->mCameras[i]->mName.data, node->mName.data))
      import_camera(model, scene->mCameras[i], index);
  for (unsigned i = 0; i < node->mNumChildren; i++)
    import_node(model, scene, firsts, node->mChildren[i], (int32_t)index);
}

static void warn_if_any(unsigned count, const char *things) {
  if (count)
    warn_of("unsupported", "its %s are left out; Weft reads those of glTF and FBX", things);
}

static void import_mesh(model *model, const struct aiMesh *mesh) {
  piece_list pieces = {0};
  for (unsigned i = 0; i < mesh->mNumFaces; i++)
    pieces_add_face(&pieces, mesh, &mesh->mFaces[i], (face_facts){.material = (int32_t)mesh->mMaterialIndex});
  pieces_finish(&pieces);
  for (uint32_t i = 0; i < pieces.count; i++)
    *MODEL_ADD(model->primitives) = pieces.items[i].primitive;
  warn_if_any(mesh->mNumBones, "skins");
  warn_if_any(mesh->mNumAnimMeshes, "morph targets");
}

void import_other(model *model, const char *path) {
  const struct aiScene *scene = load_scene(path);
  uint32_t *firsts = MODEL_NEW(uint32_t, scene->mNumMeshes + 1);
  for (unsigned i = 0; i < scene->mNumMeshes; i++) {
    import_mesh(model, scene->mMeshes[i]);
    firsts[i + 1] = model->primitives.count;
  }
  import_other_materials(model, scene, path);
  import_node(model, scene, firsts, scene->mRootNode, NONE);
  warn_if_any(scene->mNumAnimations, "animations");
  warn_if_any(scene->mNumLights, "lights");
}
