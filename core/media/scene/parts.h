/* Where each part lies in the streams, and in the world. */
#ifndef WEFT_MEDIA_SCENE_PARTS_H
#define WEFT_MEDIA_SCENE_PARTS_H

#include "media/scene/algebra.h"
#include "media/scene/model.h"

/* A copy of a primitive's indices, for one copy of its vertices. */
typedef struct index_block {
  uint32_t primitive, first_vertex;
  bool mirrored; /* its triangles are turned over, so that their fronts stay counter-clockwise */
} index_block;

typedef struct placed_part {
  uint32_t first_index, first_vertex, first_morph;
  mat4 matrix;
  box bounds; /* before the matrix */
} placed_part;

typedef struct layout {
  placed_part *parts;
  const mat4 *places; /* by node */
  box **reaches;      /* by skin, and then by joint */
  box bounds;
  /* The streams' contents, in order. A number is a primitive. */
  LIST(uint32_t) vertex_blocks, morph_blocks;
  LIST(index_block) index_blocks;
  uint32_t vertex_count, index_count, morph_count;
  uint32_t influences, morph_floats; /* for each vertex */
} layout;

/* The primitives have been prepared. It also gives each node a weight for each of its parts' targets. */
layout parts_lay_out(model *model);

#endif
