/* Binds whose names the shader need not have. One that it lacks keeps its mark, so it matches nothing. */
#include "graph/optional.h"

#include "graph/declare.h"
#include "graph/draw.h"
#include "graph/list.h"

static void settle(const graph_shader *shader, const weft_bind *binds, uint32_t count) {
  for (const weft_bind *bind = binds; bind < binds + count; bind++) {
    if (!bind_is_optional(bind))
      continue;
    char *mark = strrchr(bind->name, OPTIONAL_MARK); /* in the graph's own copy */
    *mark = '\0';
    if (!shader_declares(shader, bind->name) && !program_lists_element(shader->program, bind->name))
      *mark = OPTIONAL_MARK;
  }
}

void pass_settle_optional(const weft_graph *graph, graph_pass *pass) {
  const graph_shader *shader = &graph->shaders.items[pass->shader];
  settle(shader, pass->binds, pass->bind_count);
  for (const graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++)
    settle(shader, call->draw.binds, call->draw.bind_count);
}

static void mark_unmatched(const weft_graph *graph, const weft_bind *binds, uint32_t count, bool *marks) {
  for (const weft_bind *bind = binds; bind < binds + count; bind++)
    if (bind_is_optional(bind))
      graph_mark_view(graph, bind->view, marks);
}

void pass_mark_unmatched(const weft_graph *graph, const graph_pass *pass, bool *marks) {
  if (!pass->has_optional)
    return;
  mark_unmatched(graph, pass->binds, pass->bind_count, marks);
  for (const graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++)
    mark_unmatched(graph, call->draw.binds, call->draw.bind_count, marks);
}

const weft_bind *binds_find_unmatched(const weft_bind *binds, uint32_t count, const char *name) {
  size_t length = name ? strlen(name) : 0;
  for (const weft_bind *bind = binds; length && bind < binds + count; bind++)
    if (!strncmp(bind->name, name, length) && bind->name[length] == OPTIONAL_MARK)
      return bind;
  return NULL;
}

static bool call_reads(const graph_call *call, weft_variable variable) {
  for (uint32_t i = 0; i < call->value_count; i++)
    if (call->values[i].source == VALUE_VARIABLE && call->values[i].index == variable.id - 1)
      return true;
  for (draw_number number = 0; number < DRAW_NUMBER_COUNT; number++)
    if (draw_variable(&call->draw, number).id == variable.id)
      return true;
  return false;
}

bool weft_graph_reads_variable(const weft_graph *graph, weft_variable variable) {
  for (uint32_t i = 0; variable.id && i < graph->passes.count; i++) {
    const graph_pass *pass = &graph->passes.items[i];
    for (uint32_t call = 0; pass->calls && call < pass->call_count; call++)
      if (call_reads(&pass->calls[call], variable))
        return true;
  }
  return false;
}
