/* Fusion. A chain is filters in a row whose results, all but the last, go nowhere but to later ones among
 * them. The last takes a shader made of them all. Nothing then reads the others, so the planner culls them.
 *
 * A filter that gives or takes a result in that way, but is in no chain, is a chain by itself. So it is made
 * strict as it would be among others, and gives the same bits whether or not the graph is fused. */
#ifndef WEFT_GRAPH_FUSION_H
#define WEFT_GRAPH_FUSION_H

#include "graph/filters.h"

typedef struct graph_chain {
  uint32_t first, count; /* passes */
  program_member *members;
  const program *program; /* NULL until it is made, and if it cannot be */
} graph_chain;

typedef struct graph_fusion {
  bool allowed;
  bool pending; /* the chains have been found, and not yet fused */
  const handovers *handed;
  LIST(graph_chain) chains;
} graph_fusion;

/* chains.c */
void graph_find_chains(weft_graph *graph, const handovers *handed);
void graph_add_chain(weft_graph *graph, uint32_t first, uint32_t count);

/* fusion.c. The filters of a chain whose shader cannot be made run apart, which is no problem of the graph's.
 */
bool graph_chains_are_cached(const weft_graph *graph);
void graph_fuse_chains(weft_graph *graph);

#endif
