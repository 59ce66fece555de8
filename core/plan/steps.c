/* Turns the live passes into steps, in written order, and adds the fills that make each resource start its
 * frame as promised: a clear, or for a kept resource with two copies a carry from the other. */
#include "plan/planner.h"

/* Returns how many uses the live passes have. */
static size_t choose_storage(planner *planner) {
  const weft_graph *graph = planner->graph;
  size_t use_count = 0;
  for (uint32_t i = 0; i < graph->passes.count; i++) {
    if (!planner->live[i])
      continue;
    use_count += graph->passes.items[i].use_count;
    FOR_EACH_USE(use, &graph->passes.items[i]) {
      const graph_resource *resource = &graph->resources.items[use->resource];
      uint8_t *storage = &planner->plan->resources[use->resource].storage;
      if (use->previous)
        *storage = STORAGE_HISTORY;
      else if (*storage == STORAGE_UNUSED)
        *storage = resource->keep || resource->baked ? STORAGE_KEPT : STORAGE_SHARED;
    }
  }
  return use_count;
}

typedef struct fill_search {
  bool *touched;     /* for each part */
  part_range *fills; /* for each resource: a box around the parts that need one; empty if none does */
  uint32_t count;
} fill_search;

/* Grows the box of a resource's fill to take in one more of its tracked parts. */
static void want_fill(const planner *planner, fill_search *search, uint32_t index, uint32_t mip,
                      uint32_t layer) {
  const graph_resource *resource = &planner->graph->resources.items[index];
  part_map map = planner->maps[index];
  part_range one = {(uint16_t)mip, resource->mips / map.mips, (uint16_t)layer, resource->layers / map.layers};
  part_range *box = &search->fills[index];
  if (!box->mips) {
    *box = one;
    search->count++;
  }
  int mip_end = MAX(box->mip + box->mips, one.mip + one.mips);
  int layer_end = MAX(box->layer + box->layers, one.layer + one.layers);
  box->mip = MIN(box->mip, one.mip);
  box->layer = MIN(box->layer, one.layer);
  box->mips = (uint16_t)(mip_end - box->mip);
  box->layers = (uint16_t)(layer_end - box->layer);
}

static bool is_untouched(const planner *planner, const fill_search *search, const graph_use *use) {
  FOR_EACH_PART(planner->maps[use->resource], use->parts)
    if (search->touched[part])
      return false;
  return true;
}

/* The first use of a part in a frame must find it as promised, unless that use covers it. An attachment can
 * be cleared as it is loaded, which needs no fill; but that clears all its layers. */
static void note_touch(const planner *planner, fill_search *search, const graph_pass *pass,
                       const graph_use *use, plan_use *planned) {
  bool attachment = writes_attachment(use);
  if (attachment && use->covers)
    planned->load = LOAD_DISCARD;
  if (use->previous || planner->plan->resources[use->resource].storage == STORAGE_KEPT)
    return;
  bool can_clear = attachment && is_untouched(planner, search, use);
  FOR_EACH_PART(planner->maps[use->resource], use->parts) {
    if (search->touched[part])
      continue;
    search->touched[part] = true;
    if (always_covers(pass, use))
      continue;
    const graph_resource *resource = &planner->graph->resources.items[use->resource];
    if (can_clear && !resource->keep && !resource->baked)
      planned->load = LOAD_CLEAR;
    else
      want_fill(planner, search, use->resource, mip, layer);
  }
}

static void find_fills(const planner *planner, fill_search *search, plan_use *planned) {
  const weft_graph *graph = planner->graph;
  for (uint32_t i = 0; i < graph->passes.count; i++) {
    const graph_pass *pass = &graph->passes.items[i];
    if (!planner->live[i])
      continue;
    /* A covering write hides nothing from the other uses of its own pass. */
    for (int covering = 0; covering < 2; covering++)
      FOR_EACH_USE(use, pass)
        if (use->covers == covering)
          note_touch(planner, search, pass, use, &planned[use - pass->uses]);
    planned += pass->use_count;
  }
  /* The next frame may read any part as `.previous`, even one that this frame never touches. */
  for (uint32_t i = 0; i < graph->resources.count; i++)
    if (planner->plan->resources[i].storage == STORAGE_HISTORY)
      FOR_EACH_MAPPED_PART(planner->maps[i])
        if (!search->touched[part])
          want_fill(planner, search, i, mip, layer);
}

static void add_step(planner *planner, const graph_pass *pass, uint32_t index, plan_use *uses) {
  weft_plan *plan = planner->plan;
  plan_step *step = &plan->steps.items[plan->steps.count++];
  *step = (plan_step){.pass = pass, .index = index, .uses = uses, .gated = pass->awaited};
  plan_set_scopes(pass, uses);
  for (uint32_t i = 0; i < pass->desc.wait_count; i++)
    step->gated |= wait_is_gate(planner->graph, pass->desc.waits[i]);
}

/* A clear has only the first of these uses. */
static void describe_fill(graph_use uses[2], uint32_t resource, part_range parts, bool carry) {
  uses[0] =
      (graph_use){resource, parts, .kind = carry ? USE_COPY : USE_CLEAR, .writes = true, .covers = true};
  uses[1] = (graph_use){resource, parts, .kind = USE_COPY, .reads = true, .previous = true};
}

/* Empties *parts, so that no later pass adds the fill again. */
static void add_fill(planner *planner, uint32_t index, part_range *parts) {
  arena *arena = &planner->plan->arena;
  const graph_resource *resource = &planner->graph->resources.items[index];
  bool carry = resource->keep || resource->baked;
  pass_kind kind = carry ? PASS_CARRY : PASS_CLEAR;
  graph_pass *pass = ARENA_NEW(arena, graph_pass, 1);
  graph_use *uses = ARENA_NEW(arena, graph_use, 2);
  plan_use *planned = ARENA_NEW(arena, plan_use, 2);
  const char *name = arena_printf(arena, "%s (%s)", resource->name, PASS_TRAITS[kind].label);
  if (!pass || !uses || !planned || !name)
    return;
  describe_fill(uses, index, *parts, carry);
  *pass = (graph_pass){.desc = {.name = name, .kind = PASS_TRAITS[kind].label, .origin = resource->origin},
                       .kind = kind,
                       .fits = resource_needs_graphics(resource) ? 1 << CHANNEL_RENDER : SHADER_CHANNELS,
                       .uses = uses,
                       .use_count = carry ? 2 : 1,
                       .to = {{index + 1}, parts->mip, parts->mips, parts->layer, parts->layers, false}};
  if (carry) {
    pass->from = pass->to;
    pass->from.previous = true;
  }
  add_step(planner, pass, PLAN_NONE, planned);
  parts->mips = 0;
}

bool plan_add_steps(planner *planner) {
  const weft_graph *graph = planner->graph;
  weft_plan *plan = planner->plan;
  plan->resources = ARENA_NEW(&plan->arena, plan_resource, graph->resources.count);
  if (!plan->resources)
    return false;
  plan_use *planned = ARENA_NEW(&plan->arena, plan_use, choose_storage(planner));
  fill_search search = {SCRATCH(planner, bool, planner->part_count),
                        SCRATCH(planner, part_range, graph->resources.count), 0};
  if (!planned || !search.touched || !search.fills)
    return false;
  find_fills(planner, &search, planned);
  plan->steps.items = ARENA_NEW(&plan->arena, plan_step, graph->passes.count + search.count);
  if (!plan->steps.items)
    return false;
  for (uint32_t i = 0; i < graph->passes.count; i++) {
    const graph_pass *pass = &graph->passes.items[i];
    if (!planner->live[i])
      continue;
    FOR_EACH_USE(use, pass)
      if (!use->previous && search.fills[use->resource].mips)
        add_fill(planner, use->resource, &search.fills[use->resource]);
    add_step(planner, pass, i, planned);
    planned += pass->use_count;
  }
  for (uint32_t i = 0; i < graph->resources.count; i++)
    if (search.fills[i].mips)
      add_fill(planner, i, &search.fills[i]);
  return !plan->arena.failed;
}
