/* Choosing which vertices a primitive has. */
#ifndef WEFT_MEDIA_SCENE_VERTICES_H
#define WEFT_MEDIA_SCENE_VERTICES_H

#include "media/scene/model.h"

/* Gives it new vertices, each a copy of the old one that `sources` names. Its indices are left to the caller.
 */
void vertices_gather(model_primitive *primitive, const uint32_t *sources, uint32_t count);

/* Makes its indices if it has none, refuses any that is out of range, and drops the vertices that none names.
 */
void vertices_index(model_primitive *primitive);

/* Gives each corner a vertex of its own. */
void vertices_separate(model_primitive *primitive);

#endif
