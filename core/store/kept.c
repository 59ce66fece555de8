#include "store/kept.h"

typedef struct deriver {
  kept_set *set;
  weft_device *device;
  const kept_set *earlier;
  uint64_t frames;
} deriver;

static const kept_resource *find(const kept_set *set, const char *name) {
  uint32_t number = names_find(&set->names, name);
  return number ? &set->entries.items[number - 1] : NULL;
}

static gpu_resource *copy_in(const kept_resource *entry, uint64_t frame, bool previous) {
  return entry->copies[entry->swaps ? (frame + previous) % 2 : 1];
}

gpu_resource *kept_copy(const kept_set *set, const char *name, uint64_t frame, bool previous) {
  return copy_in(find(set, name), frame, previous);
}

/* With no copies yet. */
static kept_resource *add_entry(kept_set *set, kept_resource entry) {
  entry.name = arena_text(&set->arena, entry.name);
  entry.copies[0] = entry.copies[1] = NULL;
  kept_resource *added = entry.name ? LIST_ADD(&set->arena, set->entries) : NULL;
  if (!added)
    return NULL;
  *added = entry;
  return names_add(&set->names, &set->arena, entry.name, set->entries.count) ? added : NULL;
}

static weft_status add_copy(const deriver *deriver, const graph_resource *declared, gpu_resource *from,
                            gpu_resource **copy, weft_error *error) {
  TRY(gpu_resource_create(deriver->device, declared, copy, error));
  gpu_fill *fill = LIST_ADD(&deriver->set->arena, deriver->set->fills);
  if (!fill)
    return fail_memory(error);
  *fill = (gpu_fill){*copy, from, declared};
  return WEFT_OK;
}

/* What a rebuild has done to the resource of one name. */
typedef enum change {
  UNCHANGED,
  RESIZED,  /* and nothing else, but perhaps its mips */
  REPLACED, /* or new */
} change;

static change change_between(const kept_resource *old, const kept_resource *entry) {
  if (!old || old->description != entry->description)
    return REPLACED;
  if (old->width != entry->width || old->height != entry->height || old->slices != entry->slices)
    return RESIZED;
  return old->mips == entry->mips ? UNCHANGED : REPLACED;
}

/* Gives an entry the copy that the plan starts from: the earlier plan's latest, that resampled, or a fresh
 * one. There is no latest if the resource was a transient. */
static weft_status add_start(const deriver *deriver, const graph_resource *declared, const kept_resource *old,
                             kept_resource *entry, bool *fresh, weft_error *error) {
  change change = change_between(old, entry);
  gpu_resource *latest = change == REPLACED ? NULL : copy_in(old, deriver->frames, true);
  *fresh = !latest || (change == RESIZED && !gpu_can_resample(latest));
  if (*fresh || change == RESIZED)
    return add_copy(deriver, declared, *fresh ? NULL : latest, &entry->copies[1], error);
  entry->copies[1] = gpu_resource_retain(latest);
  return WEFT_OK;
}

/* Gives an entry with history the copy that its first frame writes. What that holds does not matter. */
static weft_status add_spare(const deriver *deriver, const graph_resource *declared, const kept_resource *old,
                             kept_resource *entry, weft_error *error) {
  if (change_between(old, entry) != UNCHANGED || !old->swaps)
    return add_copy(deriver, declared, NULL, &entry->copies[0], error);
  entry->copies[0] = gpu_resource_retain(copy_in(old, deriver->frames, false));
  return WEFT_OK;
}

/* A transient gets an entry with no copies, only so that the next plan can tell whether it is fresh. */
static weft_status add_declared(const deriver *deriver, const graph_resource *declared, plan_storage storage,
                                bool *fresh, weft_error *error) {
  kept_resource *entry =
      add_entry(deriver->set, (kept_resource){.name = declared->name,
                                              .description = graph_hash_description(declared),
                                              .width = declared->width,
                                              .height = declared->height,
                                              .slices = declared->slices,
                                              .mips = declared->mips,
                                              .swaps = storage == STORAGE_HISTORY});
  if (!entry)
    return fail_memory(error);
  const kept_resource *old = find(deriver->earlier, declared->name);
  if (!storage_persists(storage)) {
    *fresh = change_between(old, entry) == REPLACED;
    return WEFT_OK;
  }
  TRY(add_start(deriver, declared, old, entry, fresh, error));
  deriver->set->swaps |= entry->swaps;
  return entry->swaps ? add_spare(deriver, declared, old, entry, error) : WEFT_OK;
}

/* What the graph uses as a transient is overwritten, and what it leaves alone lies dormant. */
static bool carry_dormant(const deriver *deriver, const weft_plan *plan) {
  const kept_set *earlier = deriver->earlier;
  for (uint32_t i = 0; i < earlier->entries.count; i++) {
    const kept_resource *old = &earlier->entries.items[i];
    uint32_t id = names_find(&plan->graph->resource_names, old->name);
    if (id && plan->resources[id - 1].storage != STORAGE_UNUSED)
      continue;
    kept_resource *entry = add_entry(deriver->set, *old);
    if (!entry)
      return false;
    entry->swaps = false;
    entry->copies[1] = gpu_resource_retain(copy_in(old, deriver->frames, true));
  }
  return true;
}

weft_status kept_derive(kept_set *set, weft_device *device, const weft_plan *plan, const kept_set *earlier,
                        uint64_t frames, weft_error *error) {
  const weft_graph *graph = plan->graph;
  deriver deriver = {set, device, earlier, frames};
  set->fresh = ARENA_NEW(&set->arena, bool, graph->resources.count);
  if (!set->fresh || !carry_dormant(&deriver, plan))
    return fail_memory(error);
  for (uint32_t i = 0; i < graph->resources.count; i++) {
    const graph_resource *declared = &graph->resources.items[i];
    plan_storage storage = plan->resources[i].storage;
    if (storage_persists(storage) || (declared->fresh_bound && !find(set, declared->name)))
      TRY(add_declared(&deriver, declared, storage, &set->fresh[i], error));
  }
  return WEFT_OK;
}

void kept_free(kept_set *set) {
  for (uint32_t i = 0; i < set->entries.count; i++)
    for (int copy = 0; copy < 2; copy++)
      gpu_resource_release(set->entries.items[i].copies[copy]);
  arena_free(&set->arena);
}
