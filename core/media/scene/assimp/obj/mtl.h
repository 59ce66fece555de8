/* The materials of an OBJ file's libraries. */
#ifndef WEFT_MEDIA_SCENE_OBJ_MTL_H
#define WEFT_MEDIA_SCENE_OBJ_MTL_H

#include "media/scene/model.h"

/* What a material can say: a keyword with numbers, and the keywords of its maps, between blanks. */
#define MTL_PROPERTIES(X)                                                                                    \
  X(DIFFUSE, "Kd", " map_kd ")                                                                               \
  X(AMBIENT, "Ka", " map_ka ")                                                                               \
  X(SPECULAR, "Ks", " map_ks ")                                                                              \
  X(EMISSIVE, "Ke", " map_ke map_emissive ")                                                                 \
  X(SHININESS, "Ns", " map_ns ")                                                                             \
  X(OPACITY, "d", " map_d map_opacity ")                                                                     \
  X(TRANSPARENCY, "Tr", " map_tr ")                                                                          \
  X(FILTER, "Tf", "")                                                                                        \
  X(IOR, "Ni", "")                                                                                           \
  X(ILLUMINATION, "illum", "")                                                                               \
  X(ROUGHNESS, "Pr", " map_pr ")                                                                             \
  X(METALLIC, "Pm", " map_pm ")                                                                              \
  X(SHEEN, "Ps", " map_ps ")                                                                                 \
  X(CLEARCOAT, "Pc", " map_pc ")                                                                             \
  X(CLEARCOAT_ROUGHNESS, "Pcr", " map_pcr ")                                                                 \
  X(BUMP, "", " bump map_bump ")                                                                             \
  X(NORMAL, "", " norm map_norm map_kn ")                                                                    \
  X(OCCLUSION, "", " map_ao ")                                                                               \
  X(REFLECTION, "", " refl map_refl ")

#define X(id, ...) MTL_##id,
typedef enum mtl_property { MTL_PROPERTIES(X) MTL_PROPERTY_COUNT } mtl_property;
#undef X

typedef struct mtl_map {
  const char *keyword, *file; /* `file` is a path from the model's folder */
  const char *channel;        /* or NULL */
  double scale[3], offset[3], strength;
  bool clamps;
} mtl_map;

typedef struct mtl_value {
  bool is_given;
  double numbers[3]; /* a single one fills all three */
  const mtl_map *map;
} mtl_value;

typedef struct mtl_material {
  const char *name;
  bool from_blender;
  mtl_value values[MTL_PROPERTY_COUNT];
  LIST(const char *) unknown; /* keywords */
} mtl_material;

typedef LIST(mtl_material) mtl_list;

/* Adds the materials of the file that the model at `model_path` calls `name`. */
void mtl_read(mtl_list *materials, const char *model_path, const char *name);

void mtl_add_to_model(model *model, const mtl_material *material);

#endif
