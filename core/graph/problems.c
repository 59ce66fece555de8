/* A graph's problems, and the places that they point to. */
#include "graph/declare.h"

#include <stdio.h>
#include <string.h>

const weft_error *weft_graph_problem(const weft_graph *graph, uint32_t index) {
  return index < graph->problems.count ? graph->problems.items[index] : NULL;
}

void weft_graph_note(weft_graph *graph, const weft_error *problem) {
  if (graph->problems.count >= GRAPH_MAX_PROBLEMS)
    return;
  for (uint32_t i = 0; i < graph->problems.count; i++) {
    const weft_error *noted = graph->problems.items[i];
    if (noted->line == problem->line && !strcmp(noted->file, problem->file) &&
        !strcmp(noted->message, problem->message))
      return;
  }
  weft_error *copy = arena_copy(&graph->arena, problem, 1, sizeof *problem);
  weft_error **entry = copy ? LIST_ADD(&graph->arena, graph->problems) : NULL;
  if (entry)
    *entry = copy;
}

void graph_report(weft_graph *graph, weft_status code, weft_origin origin, const char *format, ...) {
  weft_error problem;
  va_list args;
  va_start(args, format);
  error_format(&problem, code, origin, format, args);
  va_end(args);
  weft_graph_note(graph, &problem);
}

void pass_report(weft_graph *graph, graph_pass *pass, weft_status code, const char *format, ...) {
  char text[1536];
  va_list args;
  va_start(args, format);
  vsnprintf(text, sizeof text, format, args);
  va_end(args);
  graph_report(graph, code, pass->desc.origin, "pass \"%s\" %s", pass->desc.name, text);
  pass->broken = true;
}

weft_origin graph_copy_origin(weft_graph *graph, weft_origin origin) {
  if (!origin.file)
    return origin;
  if (!graph->last_file || strcmp(graph->last_file, origin.file) != 0)
    graph->last_file = arena_text(&graph->arena, origin.file);
  return (weft_origin){graph->last_file, origin.line};
}

void pass_report_unbound(weft_graph *graph, graph_pass *pass, const char *name) {
  const weft_shader_desc *shader = &graph->shaders.items[pass->shader].desc;
  char place[300] = "";
  size_t stem = strcspn(name, "[.");
  for (uint32_t i = 0; i < shader->declaration_count && !*place; i++) {
    const weft_declaration *declared = &shader->declarations[i];
    if (!declared->origin.file || strlen(declared->name) != stem || strncmp(declared->name, name, stem) != 0)
      continue;
    const char *slash = strrchr(declared->origin.file, '/');
    snprintf(place, sizeof place, " (%s:%d)", slash ? slash + 1 : declared->origin.file,
             declared->origin.line);
  }
  pass_report(graph, pass, WEFT_UNBOUND, "needs \"%s\"%s; add it to bind", name, place);
}
