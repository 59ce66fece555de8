/* A graph's shaders. */
#ifndef WEFT_GRAPH_SHADER_H
#define WEFT_GRAPH_SHADER_H

#include "base/names.h"
#include "shader/program.h"

typedef struct graph_shader {
  weft_shader_desc desc;
  pipeline_kind pipeline;
  const program *program; /* NULL until the graph is finished, and if it did not compile */
  name_map names;         /* all that the program declares, numbered from 1 */
  LIST(const program_uniform *)
  uniforms;                     /* for each of those; NULL unless it is a uniform and nothing else */
  const weft_bind *usual_binds; /* the last list that was found to have none but those names */
  uint32_t usual_count;
} graph_shader;

static inline bool shader_declares(const graph_shader *shader, const char *name) {
  return names_find(&shader->names, name);
}

/* NULL unless the name is that of a uniform, and of nothing else. */
const program_uniform *shader_uniform(const graph_shader *shader, const char *name);

/* Compiles them side by side, and notes a problem for each that fails. */
void graph_compile_shaders(weft_graph *graph);

/* Whether the caches have them all. */
bool graph_shaders_are_cached(const weft_graph *graph);

/* Fills in each request, as compiler_build does, and traces those that had to be compiled. */
void graph_compile(weft_graph *graph, program_request *requests, uint32_t count);

/* Whether finishing the graph would compile nothing. To find out, it may do the first half of that. */
bool graph_is_compiled(weft_graph *graph);

/* Those of its chains too. */
void graph_release_shaders(weft_graph *graph);

#endif
