/* The planner's working state, and its phases in the order in which they come. Each phase returns false if
 * memory ran out. */
#ifndef WEFT_PLAN_PLANNER_H
#define WEFT_PLAN_PLANNER_H

#include "plan/cost.h"
#include "plan/pass_kinds.h"
#include "plan/plan.h"

/* A moment in each channel. Within a frame, n means that its groups below n are done. Across two frames,
 * the earlier counts from 1 as before and the later goes on from the number of groups. */
typedef struct moment {
  uint32_t at[CHANNEL_COUNT];
} moment;

/* Hazards are tracked for each mip and layer of a resource that any pass uses in part, and else for the
 * whole. The parts of all resources are numbered in one sequence. */
typedef struct part_map {
  uint32_t base;
  uint16_t mips, layers;
} part_map;

/* Who uses a resource's memory, on each channel: until when, and how. */
typedef struct tenancy {
  moment until;
  sync_scope scopes[CHANNEL_COUNT];
} tenancy;

typedef struct planner {
  weft_plan *plan;
  const weft_graph *graph;
  const weft_plan_desc *desc;
  const plan_profile *profile;
  arena scratch;
  part_map *maps;
  uint32_t part_count;
  bool *live;        /* for each pass */
  moment *known;     /* for each group: what this frame's dependencies have finished when it starts */
  moment *needs;     /* for each group: what it must wait for, across two frames */
  moment *entries;   /* for each resource: what has finished before any of its uses starts */
  tenancy *own;      /* for each resource: its uses */
  tenancy *inherits; /* for each resource: the uses of its memory just before, across two frames */
  uint32_t *tenants; /* the resources in heaps, by first use */
  uint32_t tenant_count;
} planner;

bool plan_cull(planner *planner);
bool plan_add_steps(planner *planner);
bool plan_find_dependencies(planner *planner);
bool plan_estimate(planner *planner);
bool plan_schedule(planner *planner);
bool plan_trace_lives(planner *planner);
weft_status plan_place(planner *planner, weft_error *error);
bool plan_trace_tenants(planner *planner);
bool plan_derive_barriers(planner *planner);
bool plan_cut_batches(planner *planner);

/* Sets the scope of each use of a pass, once `planned` says how its attachments are loaded. */
void plan_set_scopes(const graph_pass *pass, plan_use *planned);

/* Puts each step, still in written order, on a channel. With `overlap`, compute work that raster work can
 * hide goes to the compute channel; returns how many steps did so, or -1 if memory ran out. */
int plan_assign_channels(planner *planner, bool overlap);

/* Sets each step's group, leaving the steps in written order, and fills in the groups' channels and times.
 * Predicts the time of a frame, and returns that of its shader channels, or -1 if memory ran out. */
float plan_form_groups(planner *planner);

/* ---- Why a pass was culled ---- */

/* The next passes to use a resource, as a walk goes backwards through the written order. */
typedef struct next_users {
  const graph_pass *reader, *coverer;
} next_users;

void note_users(const weft_graph *graph, const graph_pass *pass, next_users *next);
const char *explain_culling(weft_plan *plan, const graph_pass *pass, const next_users *next);

static inline const graph_pass *overwriter(const next_users *users) {
  return users->coverer && (!users->reader || users->coverer < users->reader) ? users->coverer : NULL;
}

#define SCRATCH(planner, type, count) ARENA_NEW(&(planner)->scratch, type, count)

static inline uint32_t part_number(const part_map *map, uint32_t mip, uint32_t layer) {
  return map->base + mip * map->layers + layer;
}

/* Moves *mip and *layer on to the next tracked part of a range, and returns its number; PLAN_NONE at the end.
 * Most resources are tracked whole, and planning spends much of its time here, so those leave at once. */
static inline uint32_t next_part(const part_map *map, const part_range *range, uint32_t *mip,
                                 uint32_t *layer) {
  if (map->mips == 1 && map->layers == 1)
    return PLAN_NONE;
  if (++*layer < MIN(map->layers, (uint32_t)range->layer + range->layers))
    return part_number(map, *mip, *layer);
  *layer = range->layer;
  return ++*mip < MIN(map->mips, (uint32_t)range->mip + range->mips) ? part_number(map, *mip, *layer)
                                                                     : PLAN_NONE;
}

/* Runs its statement with `part` the number of each part that a use touches, at `mip` and `layer`. The range
 * is never empty, and it starts at mip or layer 0 wherever the map does not tell those apart. */
#define FOR_EACH_PART(map, range)                                                                            \
  for (uint32_t mip = (range).mip, layer = (range).layer, part = part_number(&(map), mip, layer);            \
       part != PLAN_NONE; part = next_part(&(map), &(range), &mip, &layer))

/* The same, for all the parts of a resource. */
#define FOR_EACH_MAPPED_PART(map) FOR_EACH_PART(map, ((const part_range){0, (map).mips, 0, (map).layers}))

/* A pass that runs once replaces nothing in the frames that skip it. */
static inline bool always_covers(const graph_pass *pass, const graph_use *use) {
  return use->covers && !pass->desc.once;
}

static inline bool writes_attachment(const graph_use *use) {
  return use->writes && use_traits_of(use)->attachment;
}

static inline bool is_transfer_channel(int channel) {
  return channel == CHANNEL_BLIT || channel == CHANNEL_DOWNLOAD;
}

static inline void moment_join(moment *into, const moment *other) {
  for (int c = 0; c < CHANNEL_COUNT; c++)
    into->at[c] = MAX(into->at[c], other->at[c]);
}

static inline bool moment_reaches(const moment *later, const moment *earlier) {
  /* Moments are below 2^31, so a difference that wraps sets the top bit; this form needs no branch. */
  uint32_t differences = 0;
  for (int c = 0; c < CHANNEL_COUNT; c++)
    differences |= later->at[c] - earlier->at[c];
  return !(differences >> 31);
}

#endif
