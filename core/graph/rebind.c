/* Giving the binds of a finished graph other numbers. A bind, the values made from it, those of a fused pass
 * and those of every device's share all point to one copy of its numbers, so only that is written. */
#include "graph/declare.h"
#include "graph/optional.h"

#include <string.h>

static const graph_pass *find_pass(const weft_graph *graph, const weft_rebind *change) {
  const graph_pass *pass =
      change->pass.id - 1 < graph->passes.count ? &graph->passes.items[change->pass.id - 1] : NULL;
  return pass && pass->program && change->draw <= pass->call_count ? pass : NULL;
}

static const weft_bind *find_bind(const graph_pass *pass, const weft_rebind *change) {
  const weft_draw *draw = change->draw ? &pass->calls[change->draw - 1].draw : NULL;
  const weft_bind *binds = draw ? draw->binds : pass->binds;
  uint32_t count = draw ? draw->bind_count : pass->bind_count;
  const weft_bind *bind = binds_find(binds, count, change->name);
  return bind ? bind : binds_find_unmatched(binds, count, change->name);
}

static weft_status check_change(const weft_graph *graph, const weft_rebind *change, weft_error *error) {
  const graph_pass *pass = find_pass(graph, change);
  const weft_bind *bind = pass ? find_bind(pass, change) : NULL;
  if (!bind || !bind->numbers || !change->numbers || bind->count != change->count)
    return fail(error, WEFT_BAD_VALUE, pass ? pass->desc.origin : graph->origin,
                "no such pass and draw binds %u numbers to \"%s\"", change->count,
                change->name ? change->name : "");
  if (bind_is_optional(bind))
    return WEFT_OK;
  /* The program of a fused pass has other names than its own shader. */
  const program_uniform *uniform = shader_uniform(&graph->shaders.items[pass->shader], change->name);
  if (!uniform)
    return fail(error, WEFT_BAD_VALUE, pass->desc.origin,
                "pass \"%s\" has \"%s\" compiled in; declare another graph to change it", pass->desc.name,
                change->name);
  return graph_check_numbers(pass, uniform, change->numbers, change->count, error);
}

weft_status weft_graph_rebind(weft_graph *graph, const weft_rebind *changes, uint32_t count,
                              weft_error *error) {
  TRY(weft_graph_finish(graph, error));
  for (uint32_t i = 0; i < count; i++)
    TRY(check_change(graph, &changes[i], error));
  for (const weft_rebind *change = changes; change < changes + count; change++) {
    double *numbers = (double *)find_bind(find_pass(graph, change), change)->numbers; /* the graph's own */
    memcpy(numbers, change->numbers, change->count * sizeof *numbers);
  }
  return WEFT_OK;
}
