/* Lists: the many resources that a pass binds to one array of its shader, as "maps[0]", "maps[1]" and so on.
 * Each element is a use like any other. */
#ifndef WEFT_GRAPH_LIST_H
#define WEFT_GRAPH_LIST_H

#include "graph/pass.h"

struct graph_list {
  const weft_bind **elements;
  uint32_t count;                /* at least 1 */
  LIST(const weft_bind *) kinds; /* of images: the first with each format and sampler setting */
  uint64_t hash;                 /* of the elements */
};

/* The array is as long as the shader says, or as the longest list of any call. A shorter list's last element
 * fills the rest. */
uint32_t pass_array_length(const graph_pass *pass, const program_slot *slot);

/* NULL unless the slot is a list that the call has bound. */
static inline const graph_list *call_list(const graph_call *call, uint32_t slot) {
  return call->lists ? call->lists[slot] : NULL;
}

static inline const weft_bind *list_element(const graph_list *list, uint32_t index) {
  return list->elements[index < list->count ? index : list->count - 1];
}

/* Whether a name is that of an element of one of the program's lists. */
bool program_lists_element(const program *program, const char *name);

/* Gives each call its lists, with their uses, and the pass the constants that take their lengths. */
void pass_bind_lists(weft_graph *graph, graph_pass *pass, use_list *uses);

/* Keeps what a pass with lists reads and no pass writes, so that frames need not clear it all anew. */
void graph_keep_constants(weft_graph *graph, const bool *written);

/* If the program has a table of samplers, fills that in for each call. All else must have been bound. */
void pass_fill_sampler_table(weft_graph *graph, graph_pass *pass);

#endif
