/* Sorts assimp's faces into primitives, one for each material and topology. Equal corners become one vertex.
 */
#ifndef WEFT_MEDIA_SCENE_ASSIMP_PIECES_H
#define WEFT_MEDIA_SCENE_ASSIMP_PIECES_H

#include "media/scene/model.h"

#include <assimp/mesh.h>

typedef struct face_facts {
  int32_t material;
  uint32_t smoothing; /* faces with no normals are smooth among those with the same number, unless it is 0 */
  const uint32_t *points; /* for each of the mesh's vertices, what deforms it; or NULL */
} face_facts;

typedef struct piece {
  model_primitive primitive;
  const uint32_t *points; /* for each of its own vertices */
  struct welder *welder;
} piece;

typedef LIST(piece) piece_list;

void pieces_add_face(piece_list *pieces, const struct aiMesh *mesh, const struct aiFace *face,
                     face_facts facts);

/* Gives each piece its vertices and indices. No face may be added after this. */
void pieces_finish(piece_list *pieces);

#endif
