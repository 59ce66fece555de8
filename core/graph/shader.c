/* Declaring shaders, and compiling them when the graph is finished. */
#include "base/trace.h"
#include "graph/declare.h"

#include <stdlib.h>

weft_shader weft_graph_shader(weft_graph *graph, const weft_shader_desc *desc) {
  if (graph->finished || !graph->compiler || !desc->compute == !desc->vertex ||
      (desc->compute && desc->fragment)) {
    graph_report(graph, WEFT_BAD_VALUE, desc->origin,
                 "a shader needs an unfinished graph with a compiler, and either `compute` or `vertex`");
    return (weft_shader){0};
  }
  arena *arena = &graph->arena;
  weft_declaration *declarations = ARENA_NEW(arena, weft_declaration, desc->declaration_count);
  graph_shader *shader = LIST_ADD(arena, graph->shaders);
  if (!declarations || !shader)
    return (weft_shader){0};
  for (uint32_t i = 0; i < desc->declaration_count; i++)
    declarations[i] = (weft_declaration){arena_text(arena, desc->declarations[i].name),
                                         graph_copy_origin(graph, desc->declarations[i].origin)};
  shader->desc = (weft_shader_desc){.compute = arena_text(arena, desc->compute),
                                    .vertex = arena_text(arena, desc->vertex),
                                    .fragment = arena_text(arena, desc->fragment),
                                    .declarations = declarations,
                                    .declaration_count = desc->declaration_count,
                                    .origin = graph_copy_origin(graph, desc->origin)};
  shader->pipeline = desc->compute ? PIPELINE_COMPUTE : PIPELINE_GRAPHICS;
  return (weft_shader){graph->shaders.count};
}

static void trace_compile(weft_graph *graph, const program_request *request) {
  weft_origin at = request->origin;
  const char *place = arena_printf(&graph->arena, "%s:%d", at.file ? at.file : "shader", at.line);
  trace_note(graph->trace, &(weft_mark){.track = trace_track(graph->trace, WEFT_TRACK_COMPILER,
                                                             request->time.process, "compile"),
                                        .category = "compile",
                                        .name = trace_intern(graph->trace, place ? place : ""),
                                        .start = request->time.start,
                                        .end = request->time.end,
                                        .frame = -1});
}

static program_request request_for(const weft_shader_desc *desc) {
  return (program_request){.sources = {desc->compute, desc->vertex, desc->fragment}, .origin = desc->origin};
}

bool graph_is_compiled(const weft_graph *graph) {
  for (uint32_t i = 0; !graph->finished && i < graph->shaders.count; i++) {
    program_request request = request_for(&graph->shaders.items[i].desc);
    if (!compiler_has(graph->compiler, &request))
      return false;
  }
  return true;
}

void graph_compile_shaders(weft_graph *graph) {
  uint32_t count = graph->shaders.count;
  if (count == 0)
    return;
  program_request *requests = calloc(count, sizeof *requests);
  if (!requests) {
    graph->arena.failed = true;
    return;
  }
  for (uint32_t i = 0; i < count; i++)
    requests[i] = request_for(&graph->shaders.items[i].desc);
  compiler_build(graph->compiler, requests, count);
  for (uint32_t i = 0; i < count; i++) {
    graph->shaders.items[i].program = requests[i].program;
    if (graph->trace && requests[i].time.process)
      trace_compile(graph, &requests[i]);
    if (!requests[i].program)
      weft_graph_note(graph, &requests[i].error);
  }
  free(requests);
}

void graph_release_shaders(weft_graph *graph) {
  for (uint32_t i = 0; i < graph->shaders.count; i++)
    program_release(graph->shaders.items[i].program);
}
