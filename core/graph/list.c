#include "graph/list.h"

#include "base/hash.h"
#include "graph/declare.h"
#include "graph/sampler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_ELEMENT UINT32_MAX

typedef struct lister {
  weft_graph *graph;
  graph_pass *pass;
  use_list *uses;
} lister;

/* The array's own name stands for a list of one. */
static uint32_t index_after(const char *stem, const char *name) {
  size_t length = stem ? strlen(stem) : 0;
  if (!length || strncmp(name, stem, length) != 0)
    return NO_ELEMENT;
  const char *rest = name + length;
  if (!*rest)
    return 0;
  size_t digits = *rest == '[' ? strspn(rest + 1, "0123456789") : 0;
  bool is_index = digits && digits < 10 && !strcmp(rest + 1 + digits, "]");
  return is_index ? (uint32_t)strtoul(rest + 1, NULL, 10) : NO_ELEMENT;
}

static uint32_t element_index(const program_slot *slot, const char *name) {
  uint32_t index = index_after(slot->name, name);
  return index != NO_ELEMENT ? index : index_after(slot->block_name, name);
}

bool program_lists_element(const program *program, const char *name) {
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++)
    if (slot->list.is_list && element_index(slot, name) != NO_ELEMENT)
      return true;
  return false;
}

uint32_t pass_array_length(const graph_pass *pass, const program_slot *slot) {
  return slot->list.length ? slot->list.length : pass_constant(pass, slot->list.length_id);
}

static bool check_count(const lister *self, const program_slot *slot, uint32_t count) {
  uint32_t most = slot->list.length ? slot->list.length : PROGRAM_MAX_LIST;
  if (count > most)
    pass_report(self->graph, self->pass, slot->list.length ? WEFT_TYPE_MISMATCH : WEFT_LIMIT,
                "binds a list of %u to \"%s\", which holds at most %u", count, slot->name, most);
  return count <= most;
}

static void report_missing(const lister *self, const program_slot *slot, uint32_t index) {
  char name[256];
  snprintf(name, sizeof name, "%s[%u]", slot->name, index);
  pass_report_unbound(self->graph, self->pass, name);
}

static void note_kind(weft_graph *graph, graph_list *list, const weft_bind *image) {
  for (uint32_t i = 0; i < list->kinds.count; i++) {
    const weft_bind *known = list->kinds.items[i];
    if (bind_sampler_key(known) == bind_sampler_key(image) &&
        graph_viewed(graph, known->view)->format == graph_viewed(graph, image->view)->format)
      return;
  }
  if (LIST_EXTEND(&graph->arena, list->kinds))
    list->kinds.items[list->kinds.count - 1] = image;
}

/* One complaint serves for a whole list. */
static bool use_elements(const lister *self, const program_slot *slot, graph_list *list) {
  for (uint32_t i = 0; i < MAX(list->count, slot->list.least); i++) {
    weft_bind *bind = i < list->count ? (weft_bind *)list->elements[i] : NULL; /* the graph's own copy */
    if (!bind)
      report_missing(self, slot, i < list->count ? i : slot->list.least - 1);
    if (!bind || !pass_bind_slot(self->graph, self->pass, self->uses, slot, bind))
      return false;
    list->hash = graph_hash_bind(list->hash, self->graph, bind);
    if (slot->kind == SLOT_TEXTURE)
      note_kind(self->graph, list, bind);
    else if (slot->kind == SLOT_SEPARATE_SAMPLER)
      list->elements[i] =
          arena_copy(&self->graph->arena, &(graph_sampler){.bind = *bind}, 1, sizeof(graph_sampler));
  }
  return !self->graph->arena.failed;
}

/* NULL if none of the binds is for the slot, or if they do not suit it. */
static const graph_list *gather(const lister *self, const program_slot *slot, const weft_bind *binds,
                                uint32_t bind_count) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < bind_count; i++)
    count += element_index(slot, binds[i].name) != NO_ELEMENT;
  if (!count || !check_count(self, slot, count))
    return NULL;
  graph_list *list = ARENA_NEW(&self->graph->arena, graph_list, 1);
  const weft_bind **elements = ARENA_NEW(&self->graph->arena, const weft_bind *, count);
  if (!list || !elements)
    return NULL;
  for (uint32_t i = 0; i < bind_count; i++) {
    uint32_t index = element_index(slot, binds[i].name);
    if (index < count)
      elements[index] = &binds[i];
  }
  *list = (graph_list){.elements = elements, .count = count};
  return use_elements(self, slot, list) ? list : NULL;
}

/* `inherited` itself, if the binds have no list of their own. Draws that share it also share descriptors. */
static const graph_list *const *gather_all(const lister *self, const graph_list *const *inherited,
                                           const weft_bind *binds, uint32_t bind_count) {
  const program *program = self->pass->program;
  const graph_list **own = NULL;
  for (uint32_t i = 0; i < program->slot_count; i++) {
    const graph_list *list =
        program->slots[i].list.is_list ? gather(self, &program->slots[i], binds, bind_count) : NULL;
    if (list && !own)
      own = arena_copy(&self->graph->arena, inherited, program->slot_count, sizeof(graph_list *));
    if (list && own)
      own[i] = list;
  }
  return own ? own : inherited;
}

static void settle_length(const lister *self, uint32_t index) {
  graph_pass *pass = self->pass;
  const program_slot *slot = &pass->program->slots[index];
  uint32_t longest = MAX(slot->list.least, 1); /* of a pass with no draws too */
  bool is_missing = false;
  for (const graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++) {
    is_missing |= !call->lists[index];
    longest = call->lists[index] ? MAX(longest, call->lists[index]->count) : longest;
  }
  if (is_missing && slot->stages && !pass->broken)
    pass_report_unbound(self->graph, pass, slot->name);
  if (slot->list.length)
    return;
  uint32_t given = pass_constant(pass, slot->list.length_id);
  if (!given)
    pass_set_constant(self->graph, pass, slot->list.length_id, longest);
  else if (given < longest)
    pass_report(self->graph, pass, WEFT_TYPE_MISMATCH,
                "binds a list of %u to \"%s\", whose length is a constant that already has the value %u",
                longest, slot->name, given);
}

/* Separate samplers that are not bound are all linear and clamped. */
static const graph_list *default_samplers(arena *arena, const program_slot *slot) {
  graph_sampler *sampler = arena_copy(arena, &(graph_sampler){.bind.name = slot->name}, 1, sizeof *sampler);
  const weft_bind **elements = ARENA_NEW(arena, const weft_bind *, 1);
  if (arena->failed)
    return NULL;
  elements[0] = &sampler->bind;
  return arena_copy(arena, &(graph_list){.elements = elements, .count = 1}, 1, sizeof(graph_list));
}

void pass_bind_lists(weft_graph *graph, graph_pass *pass, use_list *uses) {
  const program *program = pass->program;
  lister self = {.graph = graph, .pass = pass, .uses = uses};
  const graph_list **defaults = ARENA_NEW(&graph->arena, const graph_list *, program->slot_count);
  if (!defaults)
    return;
  for (uint32_t i = 0; i < program->slot_count; i++)
    if (program->slots[i].list.is_list && program->slots[i].kind == SLOT_SEPARATE_SAMPLER)
      defaults[i] = default_samplers(&graph->arena, &program->slots[i]);
  const graph_list *const *shared = gather_all(&self, defaults, pass->binds, pass->bind_count);
  for (graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++)
    call->lists = gather_all(&self, shared, call->draw.binds, call->draw.bind_count);
  for (uint32_t i = 0; i < program->slot_count; i++)
    if (program->slots[i].list.is_list && program->slots[i].kind != SLOT_SAMPLER_TABLE)
      settle_length(&self, i);
}

void graph_keep_constants(weft_graph *graph, const bool *written) {
  for (const graph_pass *pass = graph->passes.items; pass < graph->passes.items + graph->passes.count;
       pass++) {
    if (!pass->program || !pass->program->has_lists)
      continue;
    FOR_EACH_USE(use, pass) {
      graph_resource *resource = &graph->resources.items[use->resource];
      if (!written[use->resource] && !resource->keep && !resource->fresh_bound)
        resource->keep = resource->is_constant = true;
    }
  }
}
