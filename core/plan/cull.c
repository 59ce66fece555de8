/* Which passes matter. Lists the versions that each part goes through in a frame, and then follows what is
 * wanted from the passes that have an effect, back to the writers of the versions that they read. */
#include "plan/planner.h"

/* What a part holds after one write. The first versions are those with which the parts start a frame. */
typedef struct version {
  uint32_t writer; /* PLAN_NONE for one of the first */
  uint32_t basis;  /* the version that still shows in it, or PLAN_NONE; see `resolve` */
  bool wanted;
} version;

/* With this bit, a number is a part's, and stands for the version that the frame before left of it. */
#define CARRIED UINT32_C(0x80000000)

typedef struct culler {
  planner *planner;
  LIST(version) versions;
  uint32_t *latest;      /* for each part */
  LIST(uint32_t) reads;  /* versions, pass by pass */
  uint32_t *first_reads; /* for each pass, and one more */
  uint32_t *unfollowed;  /* live passes whose reads are yet to be wanted */
  uint32_t unfollowed_count;
} culler;

static bool map_parts(planner *planner) {
  const weft_graph *graph = planner->graph;
  part_map *maps = planner->maps = SCRATCH(planner, part_map, graph->resources.count);
  if (!maps)
    return false;
  for (uint32_t i = 0; i < graph->passes.count; i++)
    FOR_EACH_USE(use, &graph->passes.items[i]) {
      const graph_resource *resource = &graph->resources.items[use->resource];
      if (use->parts.mips < resource->mips)
        maps[use->resource].mips = resource->mips;
      if (use->parts.layers < resource->layers)
        maps[use->resource].layers = resource->layers;
    }
  uint64_t count = 0;
  for (part_map *map = maps; map < maps + graph->resources.count; map++) {
    *map = (part_map){(uint32_t)count, MAX(map->mips, 1), MAX(map->layers, 1)};
    count += (uint64_t)map->mips * map->layers;
  }
  planner->part_count = (uint32_t)count;
  return count < UINT32_MAX / 2;
}

static inline bool add_version(culler *culler, uint32_t part, uint32_t writer, uint32_t basis) {
  if (culler->versions.count == CARRIED - 1 || !LIST_EXTEND(&culler->planner->scratch, culler->versions))
    return false;
  culler->latest[part] = culler->versions.count - 1;
  culler->versions.items[culler->latest[part]] = (version){.writer = writer, .basis = basis};
  return true;
}

/* What a pass bakes lasts into the next frame, but matters only if some frame wants it. */
static bool add_first_versions(culler *culler) {
  const weft_graph *graph = culler->planner->graph;
  for (uint32_t i = 0; i < graph->resources.count; i++)
    FOR_EACH_MAPPED_PART(culler->planner->maps[i])
      if (!add_version(culler, part, PLAN_NONE, graph->resources.items[i].baked ? CARRIED | part : PLAN_NONE))
        return false;
  return true;
}

static bool add_reads(culler *culler, const graph_pass *pass) {
  FOR_EACH_USE(use, pass)
    if (use->reads && !use->covers)
      FOR_EACH_PART(culler->planner->maps[use->resource], use->parts) {
        if (!LIST_EXTEND(&culler->planner->scratch, culler->reads))
          return false;
        culler->reads.items[culler->reads.count - 1] = use->previous ? CARRIED | part : culler->latest[part];
      }
  return true;
}

static bool add_writes(culler *culler, const graph_pass *pass, uint32_t index) {
  FOR_EACH_USE(use, pass)
    if (use->writes)
      FOR_EACH_PART(culler->planner->maps[use->resource], use->parts)
        if (!add_version(culler, part, index, always_covers(pass, use) ? PLAN_NONE : culler->latest[part]))
          return false;
  return true;
}

static bool list_versions(culler *culler) {
  const weft_graph *graph = culler->planner->graph;
  if (!add_first_versions(culler))
    return false;
  for (uint32_t i = 0; i < graph->passes.count; i++) {
    if (!add_reads(culler, &graph->passes.items[i]) || !add_writes(culler, &graph->passes.items[i], i))
      return false;
    culler->first_reads[i + 1] = culler->reads.count;
  }
  return true;
}

static void bring_to_life(culler *culler, uint32_t pass) {
  if (pass == PLAN_NONE || culler->planner->live[pass])
    return;
  culler->planner->live[pass] = true;
  culler->unfollowed[culler->unfollowed_count++] = pass;
}

static version *resolve(const culler *culler, uint32_t number) {
  if (number == PLAN_NONE)
    return NULL;
  return &culler->versions.items[number & CARRIED ? culler->latest[number & ~CARRIED] : number];
}

static inline void want(culler *culler, uint32_t number) {
  for (version *at = resolve(culler, number); at && !at->wanted; at = resolve(culler, at->basis)) {
    at->wanted = true;
    bring_to_life(culler, at->writer);
  }
}

/* `keep` says that the contents matter beyond this frame and this build, whoever reads them now. */
static void want_what_lasts(culler *culler) {
  const weft_graph *graph = culler->planner->graph;
  for (uint32_t i = 0; i < graph->passes.count; i++)
    if (pass_has_effect(&graph->passes.items[i]))
      bring_to_life(culler, i);
  for (uint32_t i = 0; i < graph->resources.count; i++)
    if (graph->resources.items[i].keep)
      FOR_EACH_MAPPED_PART(culler->planner->maps[i])
        want(culler, CARRIED | part);
}

bool plan_cull(planner *planner) {
  if (!map_parts(planner))
    return false;
  uint32_t count = planner->graph->passes.count;
  planner->live = SCRATCH(planner, bool, count);
  culler culler = {.planner = planner,
                   .latest = SCRATCH(planner, uint32_t, planner->part_count),
                   .first_reads = SCRATCH(planner, uint32_t, count + 1),
                   .unfollowed = SCRATCH(planner, uint32_t, count)};
  /* Mostly each part is written once, and read about twice. */
  culler.versions.capacity = culler.reads.capacity = 2 * planner->part_count;
  culler.versions.items = SCRATCH(planner, version, culler.versions.capacity);
  culler.reads.items = SCRATCH(planner, uint32_t, culler.reads.capacity);
  if (planner->scratch.failed || !list_versions(&culler))
    return false;
  want_what_lasts(&culler);
  while (culler.unfollowed_count) {
    uint32_t pass = culler.unfollowed[--culler.unfollowed_count];
    for (uint32_t i = culler.first_reads[pass]; i < culler.first_reads[pass + 1]; i++)
      want(&culler, culler.reads.items[i]);
  }
  return true;
}

void note_users(const weft_graph *graph, const graph_pass *pass, next_users *next) {
  FOR_EACH_USE(use, pass) {
    const graph_resource *resource = &graph->resources.items[use->resource];
    if (always_covers(pass, use) && use->parts.mips == resource->mips &&
        use->parts.layers == resource->layers)
      next[use->resource].coverer = pass;
    else if (use->reads && !use->previous)
      next[use->resource].reader = pass;
  }
}

const char *explain_culling(weft_plan *plan, const graph_pass *pass, const next_users *next) {
  FOR_EACH_USE(use, pass) {
    if (!use->writes)
      continue;
    const char *name = plan->graph->resources.items[use->resource].name;
    const next_users *users = &next[use->resource];
    if (overwriter(users))
      return arena_printf(&plan->arena, "\"%s\" overwrites \"%s\" before anything reads it",
                          users->coverer->desc.name, name);
    if (users->reader && plan->step_of[users->reader - plan->graph->passes.items] == PLAN_NONE)
      return arena_printf(&plan->arena, "\"%s\" is read by \"%s\", which is culled too", name,
                          users->reader->desc.name);
    return arena_printf(&plan->arena, "no output needs what it writes to \"%s\"", name);
  }
  return "it writes nothing";
}
