/* Who last held each resource's memory. Each heap's tenants move into a map of it in order of time,
 * twice: the first round shows what the frame before leaves, and the second what each resource inherits. */
#include "plan/planner.h"

#include <string.h>

/* It reaches up to the next stretch's start. */
typedef struct stretch {
  uint64_t from;
  uint32_t tenant;  /* PLAN_NONE where there has been none */
  uint32_t earlier; /* groups before the tenant's frame: 0, or their number in a frame */
} stretch;

typedef LIST(stretch) heap_map;

/* The last stretch that starts at or before `offset`. */
static uint32_t find_stretch(const heap_map *map, uint64_t offset) {
  uint32_t low = 0;
  for (uint32_t size = map->count; size > 1; size -= size / 2)
    low += map->items[low + size / 2].from <= offset ? size / 2 : 0;
  return low;
}

static void inherit(const planner *planner, tenancy *heir, const stretch *stretch) {
  if (stretch->tenant == PLAN_NONE)
    return;
  const tenancy *own = &planner->own[stretch->tenant];
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    if (!own->until.at[c])
      continue;
    heir->until.at[c] = MAX(heir->until.at[c], own->until.at[c] + stretch->earlier);
    scope_join(&heir->scopes[c], own->scopes[c]);
  }
}

/* Gives a resource its stretch of the map, in place of those that it overlaps. Of the last of them, what lies
 * past its end remains. */
static bool move_in(planner *planner, heap_map *map, uint32_t index, uint32_t earlier) {
  const plan_resource *resource = &planner->plan->resources[index];
  uint64_t from = resource->offset, to = from + resource->bytes;
  uint32_t count = map->count, first = find_stretch(map, from), last = first;
  for (; last < count && map->items[last].from < to; last++)
    if (earlier)
      inherit(planner, &planner->inherits[index], &map->items[last]);
  stretch rest = {to, map->items[last - 1].tenant, map->items[last - 1].earlier};
  uint32_t split = last == count || map->items[last].from > to;
  first += map->items[first].from < from;
  if (!LIST_EXTEND(&planner->scratch, *map) || !LIST_EXTEND(&planner->scratch, *map))
    return false;
  if (first + 1 + split != last)
    memmove(&map->items[first + 1 + split], &map->items[last], (count - last) * sizeof(stretch));
  map->items[first] = (stretch){from, index, earlier};
  if (split)
    map->items[first + 1] = rest;
  map->count = first + 1 + split + count - last;
  return true;
}

bool plan_trace_tenants(planner *planner) {
  const weft_plan *plan = planner->plan;
  heap_map *maps = SCRATCH(planner, heap_map, plan->heaps.count);
  planner->inherits = SCRATCH(planner, tenancy, planner->graph->resources.count);
  if (!maps || !planner->inherits)
    return false;
  for (uint32_t i = 0; i < plan->heaps.count; i++) {
    stretch *whole = LIST_ADD(&planner->scratch, maps[i]);
    if (!whole)
      return false;
    whole->tenant = PLAN_NONE;
  }
  for (uint32_t frame = 0; frame < 2; frame++)
    for (const uint32_t *tenant = planner->tenants; tenant < planner->tenants + planner->tenant_count;
         tenant++)
      if (!move_in(planner, &maps[plan->resources[*tenant].heap], *tenant, frame * plan->groups.count))
        return false;
  return true;
}
