#include "run/dynamic.h"

#include "base/hash.h"

#include <string.h>

static bool add_call(dynamic_calls *dynamic, arena *arena, const weft_graph *graph, dynamic_call added) {
  if (!dynamic->variables)
    dynamic->variables = ARENA_NEW(arena, dynamic_numbers, graph->variable_count);
  if (!dynamic->variables || !LIST_EXTEND(arena, dynamic->calls))
    return false;
  dynamic->calls.items[dynamic->calls.count - 1] = added;
  const graph_call *call = &graph->passes.items[added.pass].calls[added.call];
  dynamic->bytes = MAX(dynamic->bytes, ((uint64_t)call->dynamic + 1) * GPU_DYNAMIC_BYTES);
  for (draw_number number = 0; number < DRAW_NUMBER_COUNT; number++) {
    uint32_t id = draw_variable(&call->draw, number).id;
    if (id)
      dynamic->variables[id - 1].takers[number] = added.pass + 1;
  }
  return true;
}

bool dynamic_lay_out(dynamic_calls *dynamic, arena *arena, const weft_plan *plan, uint64_t offset) {
  dynamic->offset = offset;
  for (const plan_step *step = plan->steps.items; step < plan->steps.items + plan->steps.count; step++)
    for (uint32_t i = 0; i < step->pass->call_count; i++)
      if (step->pass->calls[i].draw.variables &&
          !add_call(dynamic, arena, plan->graph, (dynamic_call){step->index, i}))
        return false;
  return true;
}

weft_status dynamic_check_numbers(const dynamic_calls *dynamic, const weft_graph *graph, uint32_t variable,
                                  const double *numbers, uint32_t count, weft_error *error) {
  for (draw_number number = 0; dynamic->variables && number < DRAW_NUMBER_COUNT; number++) {
    uint32_t taker = dynamic->variables[variable].takers[number];
    if (taker)
      TRY(draw_check_number(&graph->passes.items[taker - 1], number, numbers, count, error));
  }
  return WEFT_OK;
}

void dynamic_set(const dynamic_calls *dynamic, uint32_t variable, const double *numbers, uint32_t count) {
  if (!dynamic->variables)
    return;
  dynamic_numbers *set = &dynamic->variables[variable];
  set->count = MIN(count, COUNT_OF(set->numbers));
  for (uint32_t i = 0; i < set->count; i++)
    set->numbers[i] = numbers[i];
}

static weft_draw draw_now(const dynamic_calls *dynamic, const graph_call *call) {
  weft_draw draw = call->draw;
  for (draw_number number = 0; number < DRAW_NUMBER_COUNT; number++) {
    uint32_t id = draw_variable(&draw, number).id;
    if (id)
      draw_set_number(&draw, number, dynamic->variables[id - 1].numbers, dynamic->variables[id - 1].count);
  }
  return draw;
}

static weft_status check_call(const dynamic_calls *dynamic, const weft_graph *graph,
                              const weft_device *device, dynamic_call place, weft_error *error) {
  const graph_pass *pass = &graph->passes.items[place.pass];
  const graph_call *call = &pass->calls[place.call];
  weft_draw draw = draw_now(dynamic, call);
  if (!draw.indirect.resource.id)
    TRY(draw_check_range(graph, pass, &draw, error));
  else if (draw.count > call->draw.count)
    return fail(
        error, WEFT_BAD_VALUE, pass->desc.origin,
        "pass \"%s\" is given a `count` of %u, but its `max_count`, or else the room in \"%s\", is %u",
        pass->desc.name, draw.count, graph_viewed(graph, draw.indirect)->name, call->draw.count);
  return gpu_check_call(device, pass, &draw, error);
}

weft_status dynamic_check_calls(const dynamic_calls *dynamic, const weft_graph *graph,
                                const weft_device *device, weft_error *error) {
  for (uint32_t i = 0; i < dynamic->calls.count; i++)
    TRY(check_call(dynamic, graph, device, dynamic->calls.items[i], error));
  return WEFT_OK;
}

/* Returns how many bytes of `words` the device reads. */
static size_t words_now(const dynamic_calls *dynamic, const graph_pass *pass, const graph_call *call,
                        uint32_t words[DRAW_MOST_WORDS]) {
  weft_draw draw = draw_now(dynamic, call);
  if (!draw.indirect.resource.id)
    return draw_record(pass, &draw, words) * sizeof *words;
  *words = draw.count;
  return sizeof *words;
}

uint64_t dynamic_hash(uint64_t hash, const dynamic_calls *dynamic, const graph_pass *pass,
                      const graph_call *call) {
  uint32_t words[DRAW_MOST_WORDS];
  size_t bytes = words_now(dynamic, pass, call, words);
  return hash_bytes(hash, words, bytes);
}

void dynamic_write(const dynamic_calls *dynamic, const weft_graph *graph, void *uniforms) {
  for (uint32_t i = 0; i < dynamic->calls.count; i++) {
    const graph_pass *pass = &graph->passes.items[dynamic->calls.items[i].pass];
    const graph_call *call = &pass->calls[dynamic->calls.items[i].call];
    uint32_t words[DRAW_MOST_WORDS];
    size_t bytes = words_now(dynamic, pass, call, words);
    memcpy((char *)uniforms + dynamic->offset + (uint64_t)call->dynamic * GPU_DYNAMIC_BYTES, words, bytes);
  }
}
