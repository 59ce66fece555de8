/* Rewrites an OBJ file in the one spelling that assimp reads rightly. It would skip an indented line or a
 * vertex with an alpha, and so shift every later index; and it gives faces the wrong material in several
 * cases. */
#ifndef WEFT_MEDIA_SCENE_OBJ_TIDY_H
#define WEFT_MEDIA_SCENE_OBJ_TIDY_H

#include "media/scene/assimp/files.h"
#include "media/scene/model.h"

/* Faces that follow each other, and are alike in these. */
typedef struct obj_stretch {
  const char *object, *material;
  uint32_t smoothing;
  uint32_t face_count; /* a point or a segment of a line is a face too */
} obj_stretch;

typedef struct obj_tidied {
  file_bytes text; /* of one mesh, with no groups or materials */
  LIST(obj_stretch) stretches;
  LIST(char *) libraries; /* what follows each mtllib */
} obj_tidied;

/* Refuses a vertex or a face that makes no sense, by its line. */
obj_tidied obj_tidy(file_bytes file);

#endif
