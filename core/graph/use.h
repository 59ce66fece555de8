/* The ways in which a pass uses a resource. Uses are all that the planner sees of what a pass does. */
#ifndef WEFT_GRAPH_USE_H
#define WEFT_GRAPH_USE_H

#include "base/arena.h"
#include "shader/stage.h"
#include "weft/graph.h"

typedef enum use_kind {
  USE_SAMPLED,
  USE_STORAGE,
  USE_UNIFORM,
  USE_ATTRIBUTE, /* or indices */
  USE_INDIRECT,
  USE_COLOR,
  USE_DEPTH,
  USE_COPY,
  USE_SCALE,
  USE_RESOLVE,
  USE_CLEAR,
  USE_KIND_COUNT,
} use_kind;

typedef struct use_traits {
  const char *verb; /* for messages: what a pass that reads in this way does */
  bool attachment;
  bool sees_all_mips; /* of its view; the other kinds take the first */
  /* A shader's own statements do the writing. Their order is the shader's affair, so two such uses of one
   * pass may overlap. */
  bool shader_writes;
} use_traits;

extern const use_traits USE_TRAITS[USE_KIND_COUNT];

/* Some mips and layers of a resource. One mip of one layer is a part. */
typedef struct part_range {
  uint16_t mip, mips, layer, layers;
} part_range;

typedef struct graph_use {
  uint32_t resource;
  part_range parts;
  stage_mask stages; /* of a shader's use */
  uint8_t kind;      /* a use_kind */
  bool reads : 1, writes : 1;
  bool covers : 1; /* it replaces all of the parts, and needs nothing that they held */
  bool previous : 1;
} graph_use;

/* The uses of a pass as they are gathered. It is a LIST, in which those of one resource are also chained. */
typedef struct use_list {
  graph_use *items;
  uint32_t count, capacity;
  LIST(uint32_t) earlier; /* for each that pass_add_use has added: the one before it in its chain, from 1 */
} use_list;

static inline const use_traits *use_traits_of(const graph_use *use) {
  return &USE_TRAITS[use->kind];
}

/* Of a view that has real counts. */
static inline part_range parts_of(weft_view view) {
  return (part_range){view.mip, view.mips, view.layer, view.layers};
}

static inline bool parts_overlap(part_range a, part_range b) {
  return a.mip < b.mip + b.mips && b.mip < a.mip + a.mips && a.layer < b.layer + b.layers &&
         b.layer < a.layer + a.layers;
}

#endif
