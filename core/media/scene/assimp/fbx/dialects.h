/* The properties by which each program's materials say what glTF's do. */
#ifndef WEFT_MEDIA_SCENE_FBX_DIALECTS_H
#define WEFT_MEDIA_SCENE_FBX_DIALECTS_H

#include "media/scene/assimp/fbx/objects.h"

/* One of glTF's factors or textures. It is the value, or else the map, times the weight. All but the role
 * name properties, and may be NULL. */
typedef struct fbx_term {
  const char *role, *value, *map, *weight;
  const char *enabled;  /* if that is 0, the term does not count */
  const char *inverted; /* if that is 1, a roughness is a glossiness */
  double times;         /* 0 stands for 1 */
} fbx_term;

typedef struct fbx_dialect {
  const char *prefix, *mark; /* what its properties start with, and one that only it has */
  const fbx_term *terms;     /* up to one with no role */
  const char *const *losses; /* amounts that Weft cannot show, up to NULL */
  bool is_phong;
} fbx_dialect;

const fbx_dialect *fbx_dialect_of(const fbx_file *file, const fbx_object *material);

#endif
