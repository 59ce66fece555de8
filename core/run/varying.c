#include "run/varying.h"

#include "base/hash.h"

#include <string.h>

static bool add_call(varying_calls *varying, arena *arena, const weft_graph *graph, varying_call added) {
  if (!varying->variables)
    varying->variables = ARENA_NEW(arena, varying_numbers, graph->variable_count);
  if (!varying->variables || !LIST_EXTEND(arena, varying->calls))
    return false;
  varying->calls.items[varying->calls.count - 1] = added;
  const graph_call *call = &graph->passes.items[added.pass].calls[added.call];
  varying->bytes = MAX(varying->bytes, ((uint64_t)call->varying + 1) * GPU_VARYING_BYTES);
  for (draw_number number = 0; number < DRAW_NUMBER_COUNT; number++) {
    uint32_t id = draw_variable(&call->draw, number).id;
    if (id)
      varying->variables[id - 1].takers[number] = added.pass + 1;
  }
  return true;
}

bool varying_lay_out(varying_calls *varying, arena *arena, const weft_plan *plan, uint64_t offset) {
  varying->offset = offset;
  for (const plan_step *step = plan->steps.items; step < plan->steps.items + plan->steps.count; step++)
    for (uint32_t i = 0; i < step->pass->call_count; i++)
      if (step->pass->calls[i].draw.variables &&
          !add_call(varying, arena, plan->graph, (varying_call){step->index, i}))
        return false;
  return true;
}

weft_status varying_check_numbers(const varying_calls *varying, const weft_graph *graph, uint32_t variable,
                                  const double *numbers, uint32_t count, weft_error *error) {
  for (draw_number number = 0; varying->variables && number < DRAW_NUMBER_COUNT; number++) {
    uint32_t taker = varying->variables[variable].takers[number];
    if (taker)
      TRY(draw_check_number(&graph->passes.items[taker - 1], number, numbers, count, error));
  }
  return WEFT_OK;
}

void varying_set(const varying_calls *varying, uint32_t variable, const double *numbers, uint32_t count) {
  if (!varying->variables)
    return;
  varying_numbers *set = &varying->variables[variable];
  set->count = MIN(count, COUNT_OF(set->numbers));
  for (uint32_t i = 0; i < set->count; i++)
    set->numbers[i] = numbers[i];
}

static weft_draw draw_now(const varying_calls *varying, const graph_call *call) {
  weft_draw draw = call->draw;
  for (draw_number number = 0; number < DRAW_NUMBER_COUNT; number++) {
    uint32_t id = draw_variable(&draw, number).id;
    if (id)
      draw_set_number(&draw, number, varying->variables[id - 1].numbers, varying->variables[id - 1].count);
  }
  return draw;
}

static weft_status check_call(const varying_calls *varying, const weft_graph *graph,
                              const weft_device *device, varying_call place, weft_error *error) {
  const graph_pass *pass = &graph->passes.items[place.pass];
  const graph_call *call = &pass->calls[place.call];
  weft_draw draw = draw_now(varying, call);
  if (!draw.indirect.resource.id)
    TRY(draw_check_range(graph, pass, &draw, error));
  else if (draw.count > call->draw.count)
    return fail(error, WEFT_BAD_VALUE, pass->desc.origin,
                "pass \"%s\" is given a `count` of %u, but its draw has at most %u records in \"%s\"",
                pass->desc.name, draw.count, call->draw.count, graph_viewed(graph, draw.indirect)->name);
  return gpu_check_call(device, pass, &draw, error);
}

weft_status varying_check_calls(const varying_calls *varying, const weft_graph *graph,
                                const weft_device *device, weft_error *error) {
  for (uint32_t i = 0; i < varying->calls.count; i++)
    TRY(check_call(varying, graph, device, varying->calls.items[i], error));
  return WEFT_OK;
}

/* Returns how many bytes of `words` the device reads. */
static size_t words_now(const varying_calls *varying, const graph_pass *pass, const graph_call *call,
                        uint32_t words[DRAW_MOST_WORDS]) {
  weft_draw draw = draw_now(varying, call);
  if (!draw.indirect.resource.id)
    return draw_record(pass, &draw, words) * sizeof *words;
  *words = draw.count;
  return sizeof *words;
}

uint64_t varying_hash(uint64_t hash, const varying_calls *varying, const graph_pass *pass,
                      const graph_call *call) {
  uint32_t words[DRAW_MOST_WORDS];
  size_t bytes = words_now(varying, pass, call, words);
  return hash_bytes(hash, words, bytes);
}

void varying_write(const varying_calls *varying, const weft_graph *graph, void *uniforms) {
  for (uint32_t i = 0; i < varying->calls.count; i++) {
    const graph_pass *pass = &graph->passes.items[varying->calls.items[i].pass];
    const graph_call *call = &pass->calls[varying->calls.items[i].call];
    uint32_t words[DRAW_MOST_WORDS];
    size_t bytes = words_now(varying, pass, call, words);
    memcpy((char *)uniforms + varying->offset + (uint64_t)call->varying * GPU_VARYING_BYTES, words, bytes);
  }
}
