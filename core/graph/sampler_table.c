/* Filling the table from which a program of many images takes its samplers. See PROGRAM_ROW_ID. */
#include "base/hash.h"
#include "graph/declare.h"
#include "graph/list.h"
#include "graph/sampler.h"

/* One image of the program: a slot, or an element of a list. */
typedef struct image_at {
  uint32_t slot, element;
} image_at;

typedef struct table {
  image_at firsts[PROGRAM_MAX_SHARING]; /* for each row: the first image that has its sampler */
  uint64_t settings[PROGRAM_MAX_SHARING];
  uint32_t count;
} table;

static const weft_bind *bind_at(const graph_pass *pass, const graph_call *call, image_at image) {
  return pass->program->slots[image.slot].list.is_list ? list_element(call->lists[image.slot], image.element)
                                                       : call->bound[image.slot];
}

/* Over all the calls. The format counts, since a device that cannot filter it gives it a nearest sampler. */
static uint64_t hash_settings(const weft_graph *graph, const graph_pass *pass, image_at image) {
  uint64_t hash = 0;
  for (const graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++) {
    const weft_bind *bind = bind_at(pass, call, image);
    hash = HASH(hash, bind_sampler_key(bind), graph_viewed(graph, bind->view)->format);
  }
  return hash;
}

static uint32_t row_of(table *table, uint64_t settings, image_at image) {
  for (uint32_t row = 0; row < table->count; row++)
    if (table->settings[row] == settings)
      return row;
  table->firsts[table->count] = image;
  table->settings[table->count] = settings;
  return table->count++;
}

static void give_table(weft_graph *graph, const graph_pass *pass, graph_call *call, const table *table) {
  uint32_t slot_count = pass->program->slot_count;
  const graph_list **lists = arena_copy(&graph->arena, call->lists, slot_count, sizeof(graph_list *));
  const weft_bind **elements = ARENA_NEW(&graph->arena, const weft_bind *, table->count);
  graph_list *list = ARENA_NEW(&graph->arena, graph_list, 1);
  if (graph->arena.failed)
    return;
  for (uint32_t row = 0; row < table->count; row++)
    elements[row] = bind_at(pass, call, table->firsts[row]);
  *list = (graph_list){.elements = elements, .count = table->count};
  lists[slot_count - 1] = list;
  call->lists = lists;
}

void pass_fill_sampler_table(weft_graph *graph, graph_pass *pass) {
  const program *program = pass->program;
  const program_slot *last = &program->slots[program->slot_count - 1];
  if (last->kind != SLOT_SAMPLER_TABLE || pass->broken || graph->arena.failed)
    return;
  table table = {0};
  for (uint32_t i = 0; i < program->slot_count; i++) {
    const program_slot *slot = &program->slots[i];
    for (uint32_t element = 0; slot->shares_sampler && element < MAX(slot->list.length, 1); element++) {
      image_at image = {.slot = i, .element = element};
      pass_set_constant(graph, pass, PROGRAM_ROW_ID(slot->image_number + element),
                        row_of(&table, hash_settings(graph, pass, image), image));
    }
  }
  pass_set_constant(graph, pass, last->list.length_id, MAX(table.count, 1));
  for (graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++)
    give_table(graph, pass, call, &table);
}
