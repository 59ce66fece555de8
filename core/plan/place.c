/* Heaps and offsets. Two resources share memory only if the frame's own dependencies already order every
 * use of one before every use of the other, so aliasing never adds a wait within a frame. */
#include "plan/fit.h"
#include "plan/planner.h"

#include <stdio.h>
#include <string.h>

#define ESTIMATED_ALIGNMENT 256
#define TOLERANCE 256 /* a heap within one part in this many of the peak is tight enough */
#define UNLIMITED (UINT64_C(1) << 62)

/* Planning stays near linear by tracking at most about this many pairs of live resources. Past that, a
 * resource gets memory that it shares with nothing. */
#define PAIR_BUDGET 4000000
#define LEAST_TRACKED 64

typedef struct placer {
  planner *planner;
  uint32_t *members; /* the resources of one memory class, by first use */
  fit_block *blocks;
  bool *unshared;
  moment *horizons; /* for each member: what has finished before it and every later member start */
  uint32_t count;
  uint64_t heap_size;
} placer;

static weft_status measure(planner *planner, uint32_t index, weft_error *error) {
  const plan_profile *profile = planner->profile;
  const graph_resource *declared = &planner->graph->resources.items[index];
  plan_resource *resource = &planner->plan->resources[index];
  resource->alignment = ESTIMATED_ALIGNMENT;
  resource->bytes = round_up(declared->bytes, ESTIMATED_ALIGNMENT);
  resource->heap = PLAN_NONE;
  if (resource->storage == STORAGE_UNUSED)
    return WEFT_OK;
  if (profile->measure)
    TRY(profile->measure(profile->context, index, resource, error));
  if (storage_in_heap(resource->storage) && profile->max_heap_bytes &&
      resource->bytes > profile->max_heap_bytes)
    return fail(error, WEFT_LIMIT, declared->origin,
                "\"%s\" takes %.0f MiB, but this device allocates at most %.0f MiB at once; make it smaller",
                declared->name, mebibytes(resource->bytes), mebibytes(profile->max_heap_bytes));
  return WEFT_OK;
}

static moment *find_horizons(const placer *placer) {
  moment *horizons = SCRATCH(placer->planner, moment, placer->count);
  for (uint32_t i = placer->count; horizons && i-- > 0;) {
    horizons[i] = placer->planner->entries[placer->members[i]];
    for (int c = 0; i + 1 < placer->count && c < CHANNEL_COUNT; c++)
      horizons[i].at[c] = MIN(horizons[i].at[c], horizons[i + 1].at[c]);
  }
  return horizons;
}

static uint32_t most_tracked(const placer *placer) {
  return MAX(PAIR_BUDGET / placer->count, LEAST_TRACKED);
}

typedef struct holding {
  moment until;
  uint64_t from, to;
} holding;

/* Takes the members in order of time, each at the lowest offset then free. That is quick, and often as good
 * as can be; returns false as soon as it is not. */
static bool sweep(const placer *placer, uint64_t goal) {
  planner *planner = placer->planner;
  uint32_t most = MIN(most_tracked(placer), placer->count), count = 0;
  holding *held = SCRATCH(planner, holding, most); /* by offset */
  for (uint32_t i = 0; held && i < placer->count; i++) {
    fit_block *block = &placer->blocks[i];
    const moment *entry = &planner->entries[placer->members[i]];
    uint64_t offset = 0;
    uint32_t kept = 0;
    for (uint32_t j = 0; j < count; j++) {
      holding other = held[kept] = held[j];
      kept += !moment_reaches(&placer->horizons[i], &other.until);
      if (other.to > offset && other.from < offset + block->bytes && !moment_reaches(entry, &other.until))
        offset = fit_align(block, other.to, placer->heap_size);
    }
    if (kept == most || offset + block->bytes > goal)
      return false;
    for (count = kept + 1; kept && held[kept - 1].from > offset; kept--)
      held[kept] = held[kept - 1];
    held[kept] = (holding){planner->own[placer->members[i]].until, offset, offset + block->bytes};
    block->offset = offset;
  }
  return held;
}

/* Gives each block the earlier ones that it must avoid, and counts in `later` the later ones. */
static bool find_earlier_rivals(placer *placer, uint32_t *later) {
  planner *planner = placer->planner;
  uint32_t most = most_tracked(placer), tracked = 0;
  uint32_t *live = SCRATCH(planner, uint32_t, placer->count),
           *found = SCRATCH(planner, uint32_t, placer->count);
  for (uint32_t i = 0; i < placer->count && !planner->scratch.failed; i++) {
    const moment *entry = &planner->entries[placer->members[i]];
    uint32_t kept = 0, count = 0;
    for (uint32_t j = 0; j < tracked; j++) {
      const moment *until = &planner->own[placer->members[live[j]]].until;
      live[kept] = found[count] = live[j];
      kept += !moment_reaches(&placer->horizons[i], until);
      count += !moment_reaches(entry, until);
    }
    tracked = kept;
    if (tracked == most) {
      /* The oldest is likely the longest lived, and so has the least to lose. */
      placer->unshared[live[0]] = true;
      memmove(live, live + 1, --tracked * sizeof *live);
    }
    live[tracked++] = i;
    for (uint32_t j = 0; j < count; j++)
      later[found[j]]++;
    placer->blocks[i].rivals = arena_copy(&planner->scratch, found, count, sizeof *found);
    placer->blocks[i].rival_count = count;
  }
  return !planner->scratch.failed;
}

static bool find_rivals(placer *placer) {
  uint32_t *later = SCRATCH(placer->planner, uint32_t, placer->count);
  if (!later || !find_earlier_rivals(placer, later))
    return false;
  for (uint32_t i = 0; i < placer->count; i++) {
    fit_block *block = &placer->blocks[i];
    uint32_t *rivals = SCRATCH(placer->planner, uint32_t, block->rival_count + later[i]), count = 0;
    if (!rivals)
      return false;
    for (uint32_t j = 0; !placer->unshared[i] && j < block->rival_count; j++) {
      fit_block *rival = &placer->blocks[block->rivals[j]];
      if (placer->unshared[block->rivals[j]])
        continue;
      rivals[count++] = block->rivals[j];
      rival->rivals[rival->rival_count++] = i;
    }
    block->rivals = rivals;
    block->rival_count = count;
  }
  return true;
}

/* The most bytes in use during any one group. */
static uint64_t peak_bytes(planner *planner, const uint32_t *members, uint32_t count) {
  const weft_plan *plan = planner->plan;
  uint64_t *change = SCRATCH(planner, uint64_t, plan->groups.count + 1), live = 0, peak = 0;
  for (uint32_t i = 0; change && i < count; i++) {
    const plan_resource *resource = &plan->resources[members[i]];
    if (resource->storage != STORAGE_SHARED)
      continue;
    change[plan->steps.items[resource->first_step].group] += resource->bytes;
    change[plan->steps.items[resource->last_step].group + 1] -= resource->bytes;
  }
  for (uint32_t i = 0; change && i < plan->groups.count; i++) {
    live += change[i];
    peak = MAX(peak, live);
  }
  return peak;
}

/* Puts the blocks that share with nothing above all the others. */
static void stack_unshared(const placer *placer) {
  uint64_t top = 0;
  for (uint32_t i = 0; i < placer->count; i++)
    if (!placer->unshared[i])
      top = MAX(top, placer->blocks[i].offset + placer->blocks[i].bytes);
  for (uint32_t i = 0; i < placer->count; i++)
    if (placer->unshared[i]) {
      placer->blocks[i].offset = fit_align(&placer->blocks[i], top, placer->heap_size);
      top = placer->blocks[i].offset + placer->blocks[i].bytes;
    }
}

static bool put_in_heap(weft_plan *plan, plan_resource *resource, uint32_t heap, uint64_t offset) {
  while (plan->heaps.count <= heap)
    if (!LIST_EXTEND(&plan->arena, plan->heaps))
      return false;
  resource->heap = heap;
  resource->offset = offset;
  plan->heaps.items[heap].memory_class = resource->memory_class;
  plan->heaps.items[heap].bytes = MAX(plan->heaps.items[heap].bytes, offset + resource->bytes);
  return true;
}

static bool place_members(placer *placer) {
  planner *planner = placer->planner;
  weft_plan *plan = planner->plan;
  placer->blocks = SCRATCH(planner, fit_block, placer->count);
  placer->unshared = SCRATCH(planner, bool, placer->count);
  placer->horizons = find_horizons(placer);
  if (planner->scratch.failed)
    return false;
  for (uint32_t i = 0; i < placer->count; i++) {
    const plan_resource *resource = &plan->resources[placer->members[i]];
    placer->blocks[i] = (fit_block){.bytes = resource->bytes, .alignment = resource->alignment};
    placer->unshared[i] = plan->serial;
  }
  uint64_t peak = peak_bytes(planner, placer->members, placer->count);
  fit_problem problem = {placer->blocks, placer->count, peak + peak / TOLERANCE, placer->heap_size};
  if (!plan->serial && !sweep(placer, problem.goal) &&
      (!find_rivals(placer) || !fit_blocks(&problem, &planner->scratch)))
    return false;
  stack_unshared(placer);
  uint32_t first_heap = plan->heaps.count;
  for (uint32_t i = 0; i < placer->count; i++) {
    uint64_t offset = placer->blocks[i].offset;
    if (!put_in_heap(plan, &plan->resources[placer->members[i]],
                     first_heap + (uint32_t)(offset / placer->heap_size), offset % placer->heap_size))
      return false;
  }
  return true;
}

static bool place_shared(planner *planner) {
  const plan_resource *resources = planner->plan->resources;
  placer placer = {.planner = planner,
                   .members = SCRATCH(planner, uint32_t, planner->tenant_count),
                   .heap_size =
                       planner->profile->max_heap_bytes ? planner->profile->max_heap_bytes : UNLIMITED};
  for (uint32_t i = 0; placer.members && i < planner->tenant_count; i++) {
    const plan_resource *first = &resources[planner->tenants[i]];
    if (first->storage != STORAGE_SHARED || first->heap != PLAN_NONE)
      continue;
    placer.count = 0;
    for (uint32_t j = i; j < planner->tenant_count; j++) {
      const plan_resource *resource = &resources[planner->tenants[j]];
      if (resource->storage == STORAGE_SHARED && resource->memory_class == first->memory_class)
        placer.members[placer.count++] = planner->tenants[j];
    }
    if (!place_members(&placer))
      return false;
  }
  return placer.members;
}

static weft_status check_total(const planner *planner, weft_error *error) {
  const weft_plan *plan = planner->plan;
  uint64_t total = plan->summary.transient_bytes + plan->summary.dedicated_bytes;
  if (!planner->profile->max_bytes || total <= planner->profile->max_bytes)
    return WEFT_OK;
  uint32_t largest[3], count = 0;
  for (uint32_t i = 0; i < planner->graph->resources.count; i++) {
    if (plan->resources[i].storage == STORAGE_UNUSED)
      continue;
    uint32_t at = count;
    count = MIN(count + 1, COUNT_OF(largest));
    for (; at && plan->resources[largest[at - 1]].bytes < plan->resources[i].bytes; at--)
      if (at < count)
        largest[at] = largest[at - 1];
    if (at < count)
      largest[at] = i;
  }
  char names[900] = "";
  for (uint32_t i = 0; i < count; i++)
    snprintf(strchr(names, '\0'), sizeof names / COUNT_OF(largest), "%s\"%.200s\" (%.0f MiB)", i ? ", " : "",
             planner->graph->resources.items[largest[i]].name, mebibytes(plan->resources[largest[i]].bytes));
  return fail(error, WEFT_LIMIT, count ? planner->graph->resources.items[*largest].origin : NOWHERE,
              "the graph needs %.0f MiB, but this device has %.0f MiB; its largest resources are %s",
              mebibytes(total), mebibytes(planner->profile->max_bytes), names);
}

weft_status plan_place(planner *planner, weft_error *error) {
  weft_plan *plan = planner->plan;
  for (uint32_t i = 0; i < planner->graph->resources.count; i++)
    TRY(measure(planner, i, error));
  if (!place_shared(planner))
    return fail_memory(error);
  for (uint32_t i = 0; i < plan->heaps.count; i++)
    plan->summary.transient_bytes += plan->heaps.items[i].bytes;
  plan->summary.peak_live_bytes = peak_bytes(planner, planner->tenants, planner->tenant_count);
  for (uint32_t i = 0; i < planner->graph->resources.count; i++) {
    plan_resource *resource = &plan->resources[i];
    if (resource->storage == STORAGE_SHARED)
      plan->summary.unaliased_bytes += resource->bytes;
    else if (resource->storage != STORAGE_UNUSED)
      plan->summary.dedicated_bytes += resource->bytes * (resource->storage == STORAGE_HISTORY ? 2 : 1);
    if (resource->storage == STORAGE_STREAMED && !put_in_heap(plan, resource, plan->heaps.count, 0))
      return fail_memory(error);
  }
  return planner->scratch.failed ? fail_memory(error) : check_total(planner, error);
}
