#include "media/scene/assimp/other_materials.h"

#include "media/scene/assimp/shading.h"
#include "media/scene/beside.h"
#include "media/scene/report.h"

#include <string.h>

static float number(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                    float otherwise) {
  aiGetMaterialFloatArray(material, key, type, index, &otherwise, &(unsigned){1});
  return otherwise;
}

/* An embedded picture is named "*N", whatever the file calls it. */
static const char *file_of(const struct aiScene *scene, const struct aiString *path) {
  for (unsigned i = 0; i < scene->mNumTextures; i++)
    if (path->length && !strcmp(path->data, scene->mTextures[i]->mFilename.data))
      return model_text("*%u", i);
  return model_text("%s", path->data);
}

static bool import_texture(model_material *made, const struct aiScene *scene,
                           const struct aiMaterial *material, const char *role, enum aiTextureType type) {
  struct aiString path;
  enum aiTextureMapMode wraps[3] = {aiTextureMapMode_Wrap};
  if (aiGetMaterialTexture(material, type, 0, &path, NULL, NULL, NULL, NULL, wraps, NULL) != aiReturn_SUCCESS)
    return false;
  model_texture *texture = model_add_texture(made, role, file_of(scene, &path));
  for (int i = 0; i < 2; i++)
    texture->wrap[i] = wraps[i] == aiTextureMapMode_Wrap     ? "repeat"
                       : wraps[i] == aiTextureMapMode_Mirror ? "mirror"
                                                             : "clamp";
  return true;
}

static void warn_of_other_textures(const model_material *made, const struct aiScene *scene,
                                   const struct aiMaterial *material) {
  struct aiString path;
  for (unsigned i = 0; i < material->mNumProperties; i++) {
    const struct aiMaterialProperty *property = material->mProperties[i];
    if (!strcmp(property->mKey.data, _AI_MATKEY_TEXTURE_BASE) &&
        aiGetMaterialString(material, _AI_MATKEY_TEXTURE_BASE, property->mSemantic, property->mIndex,
                            &path) == aiReturn_SUCCESS &&
        !shading_shows(made, file_of(scene, &path)))
      warn_of("unsupported", "its texture \"%s\" is left out", path.data);
  }
}

static void import_material(model *model, const struct aiScene *scene, const struct aiMaterial *material) {
  struct aiColor4D base = {1, 1, 1, 1}, emissive = {0};
  struct aiString name = {0};
  if (aiGetMaterialColor(material, AI_MATKEY_BASE_COLOR, &base) != aiReturn_SUCCESS) {
    aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &base);
    base.a = number(material, AI_MATKEY_OPACITY, 1);
  }
  aiGetMaterialColor(material, AI_MATKEY_COLOR_EMISSIVE, &emissive);
  aiGetMaterialString(material, AI_MATKEY_NAME, &name);
  model_material *made = model_add_material(model, model_text("%s", name.data));
  made->alpha = base.a < 1 ? "blend" : "opaque";
  /* A colour's texture takes its place. */
  if (import_texture(made, scene, material, "base_color", aiTextureType_BASE_COLOR) ||
      import_texture(made, scene, material, "base_color", aiTextureType_DIFFUSE))
    base.r = base.g = base.b = 1;
  import_texture(made, scene, material, "normal", aiTextureType_NORMALS);
  import_texture(made, scene, material, "emissive", aiTextureType_EMISSIVE);
  warn_of_other_textures(made, scene, material);
  float from_phong = (float)shading_roughness(number(material, AI_MATKEY_SHININESS, 0));
  model_set_factor(made, "base_color", (float[]){base.r, base.g, base.b, base.a}, 4);
  model_set_factor(made, "emissive", (float[]){emissive.r, emissive.g, emissive.b}, 3);
  shading_set_number(made, "metallic", number(material, AI_MATKEY_METALLIC_FACTOR, 0));
  shading_set_number(made, "roughness", number(material, AI_MATKEY_ROUGHNESS_FACTOR, from_phong));
}

static void find_pictures(model_material *material, const char *path) {
  for (uint32_t i = 0; i < material->textures.count; i++) {
    model_texture *texture = &material->textures.items[i];
    const char *found = find_beside(path, texture->file);
    texture->file = found ? found : texture->file;
  }
}

void import_other_materials(model *model, const struct aiScene *scene, const char *path) {
  for (unsigned i = 0; i < scene->mNumMaterials; i++) {
    import_material(model, scene, scene->mMaterials[i]);
    find_pictures(&model->materials.items[i], path);
  }
  /* With a height it is bare texels, which no format that Weft names holds. */
  for (unsigned i = 0; i < scene->mNumTextures; i++) {
    const struct aiTexture *texture = scene->mTextures[i];
    *MODEL_ADD(model->pictures) = (model_picture){texture->pcData, texture->mHeight ? 0 : texture->mWidth};
  }
}
