#include "run/once.h"

#include "base/hash.h"

static bool pass_writes(const graph_pass *pass, uint32_t resource) {
  FOR_EACH_USE(use, pass)
    if (use->writes && use->resource == resource)
      return true;
  return false;
}

static uint64_t hash_fixed(const weft_graph *graph, const graph_pass *pass) {
  uint64_t hash = HASH(graph_hash_pass(graph, pass), pass->size[0], pass->size[1], pass->size[2]);
  FOR_EACH_USE(use, pass) {
    const graph_resource *resource = &graph->resources.items[use->resource];
    hash = HASH(hash, resource->width, resource->height, resource->slices, resource->mips,
                resource->data ? 0 : graph_hash_description(resource));
  }
  return hash;
}

static uint64_t last_ran_with(const once_tracker *earlier, const char *name) {
  uint32_t id = earlier ? names_find(&earlier->plan->graph->pass_names, name) : 0;
  for (uint32_t i = 0; id && i < earlier->passes.count; i++)
    if (earlier->passes.items[i].index == id - 1)
      return earlier->passes.items[i].ran_with;
  return 0;
}

static bool follow_resource(once_tracker *tracker, arena *arena, uint32_t index,
                            const once_tracker *earlier) {
  const char *name = tracker->plan->graph->resources.items[index].name;
  uint32_t id = earlier && earlier->contents ? names_find(&earlier->plan->graph->resource_names, name) : 0;
  uint32_t *added = LIST_ADD(arena, tracker->followed);
  if (added)
    *added = index;
  if (id && storage_persists(tracker->plan->resources[index].storage))
    tracker->contents[index] = earlier->contents[id - 1];
  return added;
}

bool once_start(once_tracker *tracker, arena *arena, const weft_plan *plan, const once_tracker *earlier) {
  const weft_graph *graph = plan->graph;
  bool *passes = ARENA_NEW(arena, bool, graph->passes.count);
  bool *inputs = ARENA_NEW(arena, bool, graph->resources.count);
  bool *used = ARENA_NEW(arena, bool, graph->resources.count);
  tracker->plan = plan;
  tracker->contents = ARENA_NEW(arena, once_contents, graph->resources.count);
  if (arena->failed)
    return false;
  plan_mark_bakers(plan, passes, inputs);
  for (uint32_t i = 0; i < graph->passes.count; i++) {
    const graph_pass *pass = &graph->passes.items[i];
    once_pass *added = passes[i] ? LIST_ADD(arena, tracker->passes) : NULL;
    if (!added)
      continue;
    *added = (once_pass){i, hash_fixed(graph, pass), last_ran_with(earlier, pass->desc.name)};
    FOR_EACH_USE(use, pass)
      used[use->resource] = used[use->resource] || follow_resource(tracker, arena, use->resource, earlier);
  }
  return !arena->failed;
}

static uint64_t hash_values(uint64_t hash, const frame_values *frame, const graph_pass *pass) {
  for (uint32_t call = 0; call < pass->call_count; call++)
    for (uint32_t i = 0; i < pass->calls[call].value_count; i++) {
      const graph_value *value = &pass->calls[call].values[i];
      double room[4];
      bool bound = value->source == VALUE_NUMBERS || value->source == VALUE_VARIABLE;
      const double *numbers = bound || !pass->desc.once ? values_resolve(frame, value, room) : NULL;
      if (numbers)
        hash = hash_bytes(hash, numbers, uniform_numbers(value->uniform) * sizeof *numbers);
    }
  return hash;
}

static uint64_t hash_inputs(uint64_t hash, const once_tracker *tracker, const graph_pass *pass) {
  FOR_EACH_USE(use, pass) {
    const once_contents *contents = &tracker->contents[use->resource];
    if (pass->desc.once && pass_writes(pass, use->resource))
      hash = use->writes || use->previous ? hash : HASH(hash, contents->written);
    else if (use->previous)
      hash = HASH(hash, contents->previous);
    else if (!use->covers)
      hash = HASH(hash, contents->written, contents->baked);
  }
  return hash;
}

static uint64_t hash_upload(uint64_t hash, const once_frame *frame, uint32_t step) {
  const feed_buffer *upload = feed_buffer_of(frame->feed, step, 0);
  uint64_t contents = feed_contents(upload, frame->values->index);
  if (contents)
    return HASH(hash, contents);
  return upload->pass->desc.once ? hash : HASH(hash, frame->serial);
}

static bool covers_whole(const weft_graph *graph, const graph_use *use) {
  const graph_resource *resource = &graph->resources.items[use->resource];
  return use->covers && use->parts.mips == resource->mips && use->parts.layers == resource->layers;
}

static void follow_pass(once_tracker *tracker, const once_frame *frame, once_pass *followed) {
  const weft_graph *graph = frame->values->graph;
  const graph_pass *pass = &graph->passes.items[followed->index];
  uint32_t step = tracker->plan->step_of[followed->index];
  uint64_t hash = hash_inputs(hash_values(followed->fixed, frame->values, pass), tracker, pass);
  if (pass->type == PASS_UPLOAD)
    hash = hash_upload(hash, frame, step);
  bool runs = hash != followed->ran_with || frame->given[step];
  FOR_EACH_USE(use, pass)
    runs |= use->writes && tracker->contents[use->resource].baked == frame->serial;
  frame->skipped[step] = pass->desc.once ? !runs : frame->skipped[step];
  followed->ran_with = pass->desc.once ? hash : 0;
  FOR_EACH_USE(use, pass) {
    once_contents *contents = &tracker->contents[use->resource];
    if (use->writes && !pass->desc.once)
      contents->written = covers_whole(graph, use) ? hash : HASH(hash, contents->written);
    else if (use->writes && runs)
      contents->baked = frame->serial;
  }
}

void once_decide(once_tracker *tracker, const once_frame *frame) {
  for (uint32_t i = 0; i < tracker->followed.count; i++) {
    uint32_t index = tracker->followed.items[i];
    const graph_resource *resource = &tracker->plan->graph->resources.items[index];
    once_contents *contents = &tracker->contents[index];
    bool persists = storage_persists(tracker->plan->resources[index].storage);
    if (persists && frame->values->fresh && frame->values->fresh[index])
      contents->baked = frame->serial;
    contents->previous = HASH(0, contents->written, contents->baked);
    if (!resource->keep && !resource->baked)
      contents->written = 0;
  }
  for (uint32_t i = 0; i < tracker->passes.count; i++)
    follow_pass(tracker, frame, &tracker->passes.items[i]);
}
