/* A graph's shaders. */
#ifndef WEFT_GRAPH_SHADER_H
#define WEFT_GRAPH_SHADER_H

#include "shader/program.h"

typedef struct graph_shader {
  weft_shader_desc desc;
  pipeline_kind pipeline;
  const program *program; /* NULL until the graph is finished, and if it did not compile */
} graph_shader;

/* Compiles them side by side, and notes a problem for each that fails. */
void graph_compile_shaders(weft_graph *graph);

/* Whether finishing the graph would compile nothing. */
bool graph_is_compiled(const weft_graph *graph);

void graph_release_shaders(weft_graph *graph);

#endif
