/* Compiling a graph's shaders and pipelines on one device while another graph runs. For the host's thread. */
#ifndef WEFT_RUN_PRECOMPILE_H
#define WEFT_RUN_PRECOMPILE_H

#include "run/groundwork.h"

typedef struct precompiler precompiler;

/* NULL if the system is out of memory or threads. */
precompiler *precompiler_create(pipeline_store *pipelines, const groundwork_store *groundwork,
                                weft_level level);

/* Waits for the step of the work that is under way. Takes NULL. */
void precompiler_destroy(precompiler *precompiler);

/* As weft_run_precompile. */
bool precompiler_ask(precompiler *precompiler, weft_graph *graph);

#endif
