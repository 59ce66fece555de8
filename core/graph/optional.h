/* Binds that are named with WEFT_OPTIONAL. */
#ifndef WEFT_GRAPH_OPTIONAL_H
#define WEFT_GRAPH_OPTIONAL_H

#include "graph/graph.h"

#include <string.h>

enum { OPTIONAL_MARK = '?' };

/* Once its pass has been settled, this means that the shader lacks the name. */
static inline bool bind_is_optional(const weft_bind *bind) {
  const char *mark = strchr(bind->name, OPTIONAL_MARK);
  return mark && !mark[1];
}

/* Makes an ordinary bind of each optional one whose name the pass's program has. */
void pass_settle_optional(const weft_graph *graph, graph_pass *pass);

/* Sets the mark of each resource that the pass binds to a name which its shader lacks. */
void pass_mark_unmatched(const weft_graph *graph, const graph_pass *pass, bool *marks);

/* The optional bind of this name that the shader lacks, or NULL. */
const weft_bind *binds_find_unmatched(const weft_bind *binds, uint32_t count, const char *name);

#endif
