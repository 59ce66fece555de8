/* What each part holds, worked out twice a frame: by every declared pass in written order, and by the plan.
 * Contents are named by a hash of the writes that made them. */
#include "plan/check/proof.h"

enum { LOST, CLEARED, INITIAL };

typedef struct holding {
  uint64_t name;
  const graph_pass *writer; /* for messages; NULL if no pass of this frame or an earlier one */
} holding;

typedef struct contents {
  holding *now, *before; /* in written order; both are numbered as a resource's first copy is */
  holding *planned;      /* for each of the proof's parts */
  size_t *first_use;     /* for each pass, in `expected` */
  holding *expected;     /* what each use sees in written order */
} contents;

/* The finalizer of SplitMix64. */
static uint64_t mix(uint64_t a, uint64_t b) {
  uint64_t x = a + (b + 1) * UINT64_C(0x9e3779b97f4a7c15);
  x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
  return x ^ x >> 31;
}

weft_status contents_start(proof *proof) {
  const weft_graph *graph = proof->graph;
  size_t parts = proof->first_part[graph->resources.count], uses = 0;
  for (uint32_t i = 0; i < graph->passes.count; i++)
    uses += graph->passes.items[i].use_count;
  contents *state = proof->contents = ARENA_NEW(&proof->arena, contents, 1);
  contents made = {ARENA_NEW(&proof->arena, holding, parts), ARENA_NEW(&proof->arena, holding, parts),
                   ARENA_NEW(&proof->arena, holding, parts),
                   ARENA_NEW(&proof->arena, size_t, graph->passes.count + 1),
                   ARENA_NEW(&proof->arena, holding, uses)};
  if (proof->arena.failed)
    return fail_memory(proof->error);
  *state = made;
  for (uint32_t i = 0; i < graph->passes.count; i++)
    state->first_use[i + 1] = state->first_use[i] + graph->passes.items[i].use_count;
  for (size_t i = 0; i < parts; i++)
    state->now[i].name = state->planned[i].name = INITIAL;
  return WEFT_OK;
}

static const graph_resource *used(const proof *proof, const graph_use *use) {
  return &proof->graph->resources.items[use->resource];
}

static holding view_of(const proof *proof, const holding *copy, const graph_use *use) {
  holding view = {0};
  FOR_EACH_PART(part, used(proof, use), use->parts) {
    view.name = mix(view.name, copy[part].name);
    if (copy[part].writer && (!view.writer || copy[part].writer > view.writer))
      view.writer = copy[part].writer;
  }
  return view;
}

/* A pass that runs once may be skipped, which leaves `skipped`: so its result rests on that too. */
static holding written(const proof *proof, const graph_pass *pass, const graph_use *use, holding loaded,
                       holding skipped) {
  uint64_t name = mix((uint64_t)(pass - proof->graph->passes.items) * PROOF_FRAMES + proof->frame,
                      use->covers ? LOST : loaded.name);
  return (holding){pass->desc.once ? mix(name, skipped.name) : name, pass};
}

static void play_as_written(proof *proof, uint32_t index) {
  contents *state = proof->contents;
  const graph_pass *pass = &proof->graph->passes.items[index];
  for (uint32_t i = 0; i < pass->use_count; i++) {
    const graph_use *use = &pass->uses[i];
    const holding *copy = (use->previous ? state->before : state->now) + proof->first_part[use->resource];
    if (use_observes(use))
      state->expected[state->first_use[index] + i] = view_of(proof, copy, use);
  }
  for (const graph_use *use = pass->uses; use < pass->uses + pass->use_count; use++) {
    holding *copy = state->now + proof->first_part[use->resource];
    if (use->writes)
      FOR_EACH_PART(part, used(proof, use), use->parts)
        copy[part] = written(proof, pass, use, copy[part], copy[part]);
  }
}

void contents_begin_frame(proof *proof) {
  contents *state = proof->contents;
  for (uint32_t i = 0; i < proof->graph->resources.count; i++) {
    const graph_resource *resource = &proof->graph->resources.items[i];
    for (size_t part = proof->first_part[i]; part < proof->first_part[i] + part_count(resource); part++) {
      state->before[part] = state->now[part];
      if (!resource->keep && !resource->baked)
        state->now[part] = (holding){.name = CLEARED};
      if (storage_in_heap(proof->plan->resources[i].storage))
        state->planned[part] = (holding){.name = LOST};
    }
  }
  for (uint32_t i = 0; i < proof->graph->passes.count; i++)
    play_as_written(proof, i);
}

static holding *planned_copy(const proof *proof, uint32_t resource, bool previous) {
  return proof->contents->planned + proof_copy(proof, resource, previous);
}

void contents_play_barrier(proof *proof, const plan_barrier *barrier) {
  holding *copy = planned_copy(proof, barrier->resource, barrier->previous);
  if (barrier->from_layout == LAYOUT_UNDEFINED)
    FOR_EACH_PART(part, &proof->graph->resources.items[barrier->resource], barrier->parts)
      copy[part] = (holding){.name = LOST};
}

static void play_fill(proof *proof, const graph_pass *fill) {
  for (const graph_use *use = fill->uses; use < fill->uses + fill->use_count; use++) {
    holding *copy = planned_copy(proof, use->resource, false);
    const holding *previous = planned_copy(proof, use->resource, true);
    if (use->writes)
      FOR_EACH_PART(part, used(proof, use), use->parts)
        copy[part] = fill->kind == PASS_CARRY ? previous[part] : (holding){.name = CLEARED};
  }
}

static holding loaded(const plan_use *how, holding held) {
  return how->load == LOAD_KEEP ? held : (holding){.name = how->load == LOAD_CLEAR ? CLEARED : LOST};
}

static weft_status check_read(const proof *proof, const plan_step *step, uint32_t index) {
  const graph_use *use = &step->pass->uses[index];
  const holding *copy = planned_copy(proof, use->resource, use->previous);
  holding expected = proof->contents->expected[proof->contents->first_use[step->index] + index];
  uint64_t name = 0;
  FOR_EACH_PART(part, used(proof, use), use->parts)
    name = mix(name, loaded(&step->uses[index], copy[part]).name);
  if (name == expected.name)
    return WEFT_OK;
  return proof_fault(proof, step->pass, "in frame %u \"%s\" does not find \"%s%s\" as %s%s%s", proof->frame,
                     step->pass->desc.name, used(proof, use)->name, use->previous ? ".previous" : "",
                     expected.writer ? "the passes up to \"" : "it starts",
                     expected.writer ? expected.writer->desc.name : "", expected.writer ? "\" leave it" : "");
}

weft_status contents_play_step(proof *proof, const plan_step *step) {
  const graph_pass *pass = step->pass;
  if (step->index == PLAN_NONE) {
    play_fill(proof, pass);
    return WEFT_OK;
  }
  for (uint32_t i = 0; i < pass->use_count; i++)
    if (use_observes(&pass->uses[i]))
      TRY(check_read(proof, step, i));
  for (uint32_t i = 0; i < pass->use_count; i++) {
    const graph_use *use = &pass->uses[i];
    const plan_use *how = &step->uses[i];
    holding *copy = planned_copy(proof, use->resource, use->previous);
    if (use->writes || how->discard)
      FOR_EACH_PART(part, used(proof, use), use->parts)
        copy[part] = how->discard ? (holding){.name = LOST}
                                  : written(proof, pass, use, loaded(how, copy[part]), copy[part]);
  }
  return WEFT_OK;
}

/* A later plan may read a kept resource, even if this one does not. */
weft_status contents_end_frame(proof *proof) {
  for (uint32_t i = 0; i < proof->graph->resources.count; i++) {
    const graph_resource *resource = &proof->graph->resources.items[i];
    const holding *expected = proof->contents->now + proof->first_part[i];
    const holding *found = planned_copy(proof, i, false);
    for (uint32_t part = 0; resource->keep && part < part_count(resource); part++)
      if (found[part].name != expected[part].name)
        return proof_fault(proof, expected[part].writer,
                           "frame %u does not end with the kept \"%s\" as \"%s\" left it", proof->frame,
                           resource->name,
                           expected[part].writer ? expected[part].writer->desc.name : "the frame before");
  }
  return WEFT_OK;
}
