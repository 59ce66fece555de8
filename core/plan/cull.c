/* Which passes matter. Walks the frame backwards with the set of parts whose contents are still wanted. */
#include "plan/planner.h"

#include <string.h>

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

static bool writes_wanted(const planner *planner, const graph_pass *pass, const bool *wanted) {
  FOR_EACH_USE(use, pass)
    if (use->writes)
      FOR_EACH_PART(planner->maps[use->resource], use->parts)
        if (wanted[part])
          return true;
  return false;
}

/* Turns what is wanted after a live pass into what is wanted before it. Returns whether it wants anything
 * of the last frame that was not yet in `carried`. */
static bool step_back(const planner *planner, const graph_pass *pass, bool *wanted, bool *carried) {
  bool grew = false;
  FOR_EACH_USE(use, pass)
    if (always_covers(pass, use))
      FOR_EACH_PART(planner->maps[use->resource], use->parts)
        wanted[part] = false;
  FOR_EACH_USE(use, pass)
    if (use->reads && !use->covers)
      FOR_EACH_PART(planner->maps[use->resource], use->parts) {
        grew |= use->previous && !carried[part];
        (use->previous ? carried : wanted)[part] = true;
      }
  return grew;
}

/* `keep` says that the contents matter beyond this frame and this build, whoever reads them now. What a
 * pass bakes matters only if some frame wants it. */
static bool carry_over(const planner *planner, const bool *wanted, bool *carried) {
  bool grew = false;
  for (uint32_t i = 0; i < planner->graph->resources.count; i++) {
    const graph_resource *resource = &planner->graph->resources.items[i];
    if (resource->keep || resource->baked)
      FOR_EACH_MAPPED_PART(planner->maps[i])
        if (!carried[part] && (resource->keep || wanted[part]))
          grew = carried[part] = true;
  }
  return grew;
}

bool plan_cull(planner *planner) {
  if (!map_parts(planner))
    return false;
  const weft_graph *graph = planner->graph;
  bool *live = planner->live = SCRATCH(planner, bool, graph->passes.count);
  bool *wanted = SCRATCH(planner, bool, planner->part_count);
  bool *carried = SCRATCH(planner, bool, planner->part_count); /* wanted at the end of the frame */
  if (!live || !wanted || !carried)
    return false;
  for (bool grew = true; grew;) {
    grew = false;
    memcpy(wanted, carried, planner->part_count);
    for (uint32_t i = graph->passes.count; i-- > 0;) {
      const graph_pass *pass = &graph->passes.items[i];
      live[i] = live[i] || pass_has_effect(pass) || writes_wanted(planner, pass, wanted);
      if (live[i])
        grew |= step_back(planner, pass, wanted, carried);
    }
    grew |= carry_over(planner, wanted, carried);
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

void plan_mark_bakers(const weft_plan *plan, bool *passes, bool *inputs) {
  const weft_graph *graph = plan->graph;
  for (bool grew = true; grew;) {
    grew = false;
    for (uint32_t i = graph->passes.count; i-- > 0;) {
      const graph_pass *pass = &graph->passes.items[i];
      bool feeds = pass->desc.once;
      FOR_EACH_USE(use, pass)
        feeds |= use->writes && inputs[use->resource];
      if (passes[i] || !feeds || plan->step_of[i] == PLAN_NONE)
        continue;
      grew = passes[i] = true;
      FOR_EACH_USE(use, pass)
        inputs[use->resource] |= !use->writes || (use->reads && !pass->desc.once);
    }
  }
}
