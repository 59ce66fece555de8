#ifndef WEFT_PLAN_STRIDES_H
#define WEFT_PLAN_STRIDES_H

#include "graph/graph.h"

/* Whether the pass binds a buffer whose stride is not its shader's. If so, `warning` says which. */
bool find_stride_mismatch(const weft_graph *graph, const graph_pass *pass, weft_error *warning);

#endif
