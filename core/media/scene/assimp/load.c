#include "media/scene/assimp/load.h"

#include "base/error.h"
#include "media/scene/report.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <string.h>

static const struct aiScene *need(const struct aiScene *scene) {
  if (!scene || !scene->mRootNode)
    refuse(strstr(aiGetErrorString(), "bad_alloc") ? "limit" : "bad-file", "%s", aiGetErrorString());
  return scene;
}

const struct aiScene *load_scene(const char *path) {
  return need(aiImportFileEx(path, aiProcess_ValidateDataStructure, &scene_files));
}

const struct aiScene *load_polygons(file_bytes file, const char *format) {
  static const char *const unwanted[] = {
      AI_CONFIG_IMPORT_FBX_READ_MATERIALS,  AI_CONFIG_IMPORT_FBX_READ_TEXTURES,
      AI_CONFIG_IMPORT_FBX_READ_CAMERAS,    AI_CONFIG_IMPORT_FBX_READ_LIGHTS,
      AI_CONFIG_IMPORT_FBX_READ_WEIGHTS,    AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS,
      AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS,
  };
  struct aiPropertyStore *options = aiCreatePropertyStore();
  for (size_t i = 0; i < COUNT_OF(unwanted); i++)
    aiSetImportPropertyInteger(options, unwanted[i], 0);
  return need(aiImportFileFromMemoryWithProperties(file.bytes, (unsigned)file.length, 0, format, options));
}
