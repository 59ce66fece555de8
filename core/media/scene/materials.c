/* Materials, in glTF's metallic-roughness terms, and the pictures that the model holds. */
#include "media/scene/scene.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static float number(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                    float otherwise) {
  aiGetMaterialFloatArray(material, key, type, index, &otherwise, &(unsigned){1});
  return otherwise;
}

/* An embedded picture is named "*N", whatever the file calls it. */
static bool put_texture(const struct aiScene *scene, const struct aiMaterial *material, const char *role,
                        enum aiTextureType type) {
  struct aiString path;
  enum aiTextureMapMode wraps[3] = {aiTextureMapMode_Wrap};
  if (aiGetMaterialTexture(material, type, 0, &path, NULL, NULL, NULL, NULL, wraps, NULL) != aiReturn_SUCCESS)
    return false;
  for (unsigned i = 0; i < scene->mNumTextures; i++)
    if (path.length && !strcmp(path.data, scene->mTextures[i]->mFilename.data))
      path.length = (uint32_t)snprintf(path.data, sizeof path.data, "*%u", i);
  const char *wrap = wraps[0] == aiTextureMapMode_Wrap     ? "repeat"
                     : wraps[0] == aiTextureMapMode_Mirror ? "mirror"
                                                           : "clamp";
  put_record("texture", role, strlen(role));
  put_record("file", path.data, path.length);
  put_record("wrap", wrap, strlen(wrap));
  return true;
}

static void put_material(const struct aiScene *scene, const struct aiMaterial *material, bool gltf) {
  struct aiColor4D base = {1, 1, 1, 1}, emissive = {0};
  struct aiString mode = {0};
  if (aiGetMaterialColor(material, AI_MATKEY_BASE_COLOR, &base) != aiReturn_SUCCESS) {
    aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &base);
    base.a = number(material, AI_MATKEY_OPACITY, 1);
  }
  aiGetMaterialColor(material, AI_MATKEY_COLOR_EMISSIVE, &emissive);
  aiGetMaterialString(material, "$mat.gltf.alphaMode", 0, 0, &mode);
  const char *alpha = !strcmp(mode.data, "MASK")                          ? "mask"
                      : (gltf ? !strcmp(mode.data, "BLEND") : base.a < 1) ? "blend"
                                                                          : "opaque";
  put_record("material", alpha, strlen(alpha));
  /* Outside glTF, a colour's texture takes its place. */
  if ((put_texture(scene, material, "base_color", aiTextureType_BASE_COLOR) ||
       put_texture(scene, material, "base_color", aiTextureType_DIFFUSE)) &&
      !gltf)
    base.r = base.g = base.b = 1;
  put_texture(scene, material, "normal", aiTextureType_NORMALS);
  put_texture(scene, material, "emissive", aiTextureType_EMISSIVE);
  if (gltf) {
    put_texture(scene, material, "occlusion", aiTextureType_LIGHTMAP);
    put_texture(scene, material, "metallic_roughness", aiTextureType_UNKNOWN);
  }
  float from_phong = powf(2 / (fmaxf(number(material, AI_MATKEY_SHININESS, 0), 0) + 2), 0.25F);
  float roughness = number(material, AI_MATKEY_ROUGHNESS_FACTOR, from_phong);
  float strength = number(material, "$tex.strength", aiTextureType_LIGHTMAP, 0, 1); /* its older key */
  PUT_FLOATS("factors", base.r, base.g, base.b, base.a, emissive.r, emissive.g, emissive.b,
             number(material, AI_MATKEY_METALLIC_FACTOR, 0), roughness,
             number(material, "$tex.scale", aiTextureType_NORMALS, 0, 1),
             number(material, "$tex.file.strength", aiTextureType_LIGHTMAP, 0, strength),
             number(material, "$mat.gltf.alphaCutoff", 0, 0, 0.5F));
}

void put_materials(const struct aiScene *scene, bool gltf) {
  for (unsigned i = 0; i < scene->mNumMaterials; i++)
    put_material(scene, scene->mMaterials[i], gltf);
  /* With a height it is bare texels, which no format that Weft names holds. */
  for (unsigned i = 0; i < scene->mNumTextures; i++)
    put_record("picture", scene->mTextures[i]->pcData,
               scene->mTextures[i]->mHeight ? 0 : scene->mTextures[i]->mWidth);
}
