/* What a graph tells its filters, once it knows what they are bound to. */
#ifndef WEFT_GRAPH_FILTERS_H
#define WEFT_GRAPH_FILTERS_H

#include "graph/pass.h"

/* What happens to a resource over the whole frame. */
typedef struct image_history {
  uint32_t writer;    /* the last pass that writes it, from 1 */
  uint32_t last_user; /* the index of the last pass that uses it */
  bool is_lasting;    /* it needs memory whatever reads it: it is kept, has history, or has several writers */
  bool is_seen;       /* by anything but one fusible filter that writes it, and those that are handed it */
} image_history;

/* Where one filter's result is handed to another, so that the two could be fused. */
typedef struct handovers {
  image_history *resources;
  /* For each pass, NULL unless it is a fusible filter. For each of its slots, the pass whose result that is
   * handed, from 1; or 0. */
  uint32_t **givers;
  /* While they are found: the latest fusible filter, and the first of those in a row that lead up to it, each
   * handed the one before. Both count from 1. Other passes may stand between, so that those which watch a
   * graph change nothing in it. */
  uint32_t latest, earliest;
} handovers;

/* Sets the constants of program_reads and program_filter, and corrects each promised reach. None of it
 * depends on whether the graph is fused, so that fusing changes no bit. The graph must have no problem. The
 * result is in its arena, and NULL if memory ran out. */
const handovers *graph_settle_filters(weft_graph *graph);

/* The one use by which a fusible filter writes. */
const graph_use *filter_target(const graph_pass *pass);

#endif
