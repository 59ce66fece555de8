/* Giving the last filter of each chain the work of them all. */
#include "graph/declare.h"

#include <stdlib.h>
#include <string.h>

void weft_graph_fuse(weft_graph *graph) {
  if (!graph->finished)
    graph->fusion.allowed = true;
}

weft_pass weft_graph_fused_into(const weft_graph *graph, weft_pass pass) {
  return pass.id - 1 < graph->passes.count ? graph->passes.items[pass.id - 1].fused_into : (weft_pass){0};
}

/* The fused pass as it is put together. */
typedef struct merger {
  weft_graph *graph;
  const graph_pass *members;
  graph_pass pass;
} merger;

/* Splits a PROGRAM_MEMBER_NAME. */
static const graph_pass *owner_of(const merger *self, const char **name) {
  char *slash;
  const graph_pass *owner = &self->members[strtoul(*name, &slash, 10)];
  *name = slash + 1;
  return owner;
}

static void take_constant(merger *self, const program_constant *constant) {
  const char *name = constant->name;
  const graph_pass *owner = owner_of(self, &name);
  for (uint32_t i = 0; i < owner->program->constant_count; i++) {
    const program_constant *own = &owner->program->constants[i];
    for (uint32_t set = 0; !strcmp(own->name, name) && set < owner->constants.count; set++)
      if (owner->constants.items[set].id == own->id)
        pass_set_constant(self->graph, &self->pass, constant->id, owner->constants.items[set].bits);
  }
}

/* The value goes where the fused program has it, under the name that its own filter gave it. */
static void take_value(merger *self, uint32_t slot, const program_uniform *uniform) {
  program_uniform *placed = arena_copy(&self->graph->arena, uniform, 1, sizeof *uniform);
  if (!placed)
    return;
  const graph_pass *owner = owner_of(self, &placed->name);
  const char *block = self->pass.program->slots[slot].name;
  if (block[0])
    owner_of(self, &block);
  const graph_call *own = owner->calls;
  graph_call *call = self->pass.calls;
  for (uint32_t i = 0; i < own->value_count; i++) {
    if (strcmp(own->values[i].uniform->name, placed->name) != 0 ||
        strcmp(owner->program->slots[own->values[i].slot].name, block) != 0)
      continue;
    graph_value *value = &call->values[call->value_count++];
    *value = own->values[i];
    value->uniform = placed;
    value->slot = slot;
    return;
  }
}

/* NULL for a block whose members are bound one by one. */
static const weft_bind *bind_of(const merger *self, const program_slot *slot) {
  const char *name = slot->name;
  if (!name[0])
    return NULL;
  const graph_pass *owner = owner_of(self, &name);
  for (uint32_t i = 0; i < owner->program->slot_count; i++)
    if (!strcmp(owner->program->slots[i].name, name))
      return owner->calls->bound[i];
  return NULL;
}

/* The images between the members are still declared, but no statement touches them. */
static void take_slot(merger *self, use_list *uses, uint32_t index) {
  const program_slot *slot = &self->pass.program->slots[index];
  if (!slot->stages)
    return;
  weft_bind *bind = (weft_bind *)bind_of(self, slot); /* the graph's own copy */
  if (bind && pass_bind_slot(self->graph, &self->pass, uses, slot, bind))
    self->pass.calls->bound[index] = bind;
  for (uint32_t i = 0; !bind && i < slot->uniform_count; i++)
    if (slot->uniforms[i].active)
      take_value(self, index, &slot->uniforms[i]);
}

/* Whether all that it reads is its own pixel, of an image or of an earlier member's result. */
static bool is_pointwise(const graph_pass *pass) {
  for (uint32_t i = 0; i < pass->program->slot_count; i++) {
    const program_slot *slot = &pass->program->slots[i];
    if (slot->stages && !slot->writes && slot->kind != SLOT_UNIFORM_BLOCK && !slot->filter.own_pixel_only)
      return false;
  }
  return true;
}

/* The members have one size and read one another only at their own pixel, so their reaches do not add up. A
 * workgroup shape that was tuned for any of them is better than none, and their known times bound the whole.
 */
static void merge_hints(graph_pass *fused, const graph_pass *members, uint32_t count) {
  fused->has_reach = members[0].has_reach;
  fused->desc.cost_ms = 0;
  for (const graph_pass *member = members; member < members + count; member++) {
    fused->has_reach &= member->has_reach || is_pointwise(member);
    fused->reach = MAX(fused->reach, member->reach);
    fused->desc.cost_ms += member->desc.cost_ms;
    if (member->workgroup[0])
      memcpy(fused->workgroup, member->workgroup, sizeof fused->workgroup);
  }
}

static bool allocate_call(merger *self) {
  const program *program = self->pass.program;
  arena *arena = &self->graph->arena;
  uint32_t uniform_count = 0;
  for (uint32_t i = 0; i < program->slot_count; i++)
    uniform_count += program->slots[i].uniform_count;
  graph_call call = {.draw = self->pass.calls->draw};
  call.bound = ARENA_NEW(arena, const weft_bind *, program->slot_count);
  call.values = ARENA_NEW(arena, graph_value, uniform_count);
  self->pass.calls = arena_copy(arena, &call, 1, sizeof call);
  return !arena->failed;
}

static void fuse(weft_graph *graph, const graph_chain *chain) {
  graph_pass *members = &graph->passes.items[chain->first], *last = &members[chain->count - 1];
  merger self = {.graph = graph, .members = members, .pass = *last};
  self.pass.program = chain->program;
  memset(&self.pass.constants, 0, sizeof self.pass.constants);
  if (!allocate_call(&self))
    return;
  for (uint32_t i = 0; i < chain->program->constant_count; i++)
    take_constant(&self, &chain->program->constants[i]);
  use_list uses = {0};
  for (uint32_t i = 0; i < chain->program->slot_count; i++)
    take_slot(&self, &uses, i);
  self.pass.uses = uses.items;
  self.pass.use_count = uses.count;
  merge_hints(&self.pass, members, chain->count);
  *last = self.pass;
  for (graph_pass *member = members; member < last; member++)
    member->fused_into.id = chain->first + chain->count;
}

static program_request request_for(const weft_graph *graph, const graph_chain *chain) {
  return (program_request){.members = chain->members,
                           .member_count = chain->count,
                           .origin = graph->passes.items[chain->first + chain->count - 1].desc.origin};
}

bool graph_chains_are_cached(const weft_graph *graph) {
  for (uint32_t i = 0; graph->fusion.pending && i < graph->fusion.chains.count; i++) {
    program_request request = request_for(graph, &graph->fusion.chains.items[i]);
    if (!compiler_has(graph->compiler, &request))
      return false;
  }
  return true;
}

/* Makes the chains from index `start` on. One that cannot be made adds a chain for each of its filters. */
static void make_chains(weft_graph *graph, uint32_t start) {
  uint32_t count = graph->fusion.chains.count - start;
  program_request *requests = calloc(count, sizeof *requests);
  if (!requests) {
    graph->arena.failed = true;
    return;
  }
  for (uint32_t i = 0; i < count; i++)
    requests[i] = request_for(graph, &graph->fusion.chains.items[start + i]);
  graph_compile(graph, requests, count);
  for (uint32_t i = 0; i < count; i++) {
    graph->fusion.chains.items[start + i].program = requests[i].program;
    graph_chain chain = graph->fusion.chains.items[start + i];
    if (chain.program)
      fuse(graph, &chain);
    for (uint32_t member = 0; !chain.program && chain.count > 1 && member < chain.count; member++)
      graph_add_chain(graph, chain.first + member, 1);
  }
  free(requests);
}

void graph_fuse_chains(weft_graph *graph) {
  if (!graph->fusion.pending)
    return;
  graph->fusion.pending = false;
  for (uint32_t made = 0; made < graph->fusion.chains.count && !graph->arena.failed;) {
    uint32_t start = made;
    made = graph->fusion.chains.count;
    make_chains(graph, start);
  }
}
