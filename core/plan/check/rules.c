#include "plan/check/rules.h"

enum {
  EVERY_POINT = (1 << POINT_COUNT) - 1,
  GRAPHICS_POINTS = (2 << AT_COLOR) - 1,
  TRANSFER_QUEUE = SYNC_COPY | SYNC_CLEAR | SYNC_ALL,
  COMPUTE_QUEUE = TRANSFER_QUEUE | SYNC_INDIRECT | SYNC_COMPUTE,
  GRAPHICS_QUEUE = 2 * SYNC_ALL - 1,
};

static const sync_scope ACTIONS[ACTION_COUNT] = {
    {SYNC_VERTEX, ACCESS_STORAGE_WRITE},     {SYNC_FRAGMENT, ACCESS_STORAGE_WRITE},
    {SYNC_COMPUTE, ACCESS_STORAGE_WRITE},    {SYNC_DEPTH, ACCESS_DEPTH_WRITE},
    {SYNC_COLOR, ACCESS_COLOR_WRITE},        {SYNC_COPY, ACCESS_TRANSFER_WRITE},
    {SYNC_SCALE, ACCESS_TRANSFER_WRITE},     {SYNC_RESOLVE, ACCESS_TRANSFER_WRITE},
    {SYNC_CLEAR, ACCESS_TRANSFER_WRITE},     {SYNC_INDIRECT, ACCESS_INDIRECT_READ},
    {SYNC_ATTRIBUTE, ACCESS_ATTRIBUTE_READ}, {SYNC_VERTEX, ACCESS_UNIFORM_READ},
    {SYNC_VERTEX, ACCESS_SAMPLED_READ},      {SYNC_VERTEX, ACCESS_STORAGE_READ},
    {SYNC_FRAGMENT, ACCESS_UNIFORM_READ},    {SYNC_FRAGMENT, ACCESS_SAMPLED_READ},
    {SYNC_FRAGMENT, ACCESS_STORAGE_READ},    {SYNC_COMPUTE, ACCESS_UNIFORM_READ},
    {SYNC_COMPUTE, ACCESS_SAMPLED_READ},     {SYNC_COMPUTE, ACCESS_STORAGE_READ},
    {SYNC_DEPTH, ACCESS_DEPTH_READ},         {SYNC_COLOR, ACCESS_COLOR_READ},
    {SYNC_COPY, ACCESS_TRANSFER_READ},       {SYNC_SCALE, ACCESS_TRANSFER_READ},
    {SYNC_RESOLVE, ACCESS_TRANSFER_READ},
};

uint32_t points_of(uint32_t stages) {
  /* In the order of the sync_stage bits. */
  static const uint32_t points[] = {1 << AT_INDIRECT,
                                    1 << AT_ATTRIBUTE,
                                    1 << AT_VERTEX,
                                    1 << AT_FRAGMENT,
                                    1 << AT_EARLY_TESTS | 1 << AT_LATE_TESTS,
                                    1 << AT_COLOR,
                                    1 << AT_COMPUTE,
                                    1 << AT_COPY,
                                    1 << AT_SCALE,
                                    1 << AT_RESOLVE,
                                    1 << AT_CLEAR,
                                    EVERY_POINT};
  uint32_t set = 0;
  FOR_EACH_BIT(stage, stages & GRAPHICS_QUEUE)
    set |= points[stage];
  return set;
}

uint32_t points_up_to(uint32_t stages) {
  uint32_t set = points_of(stages);
  FOR_EACH_BIT(point, set & GRAPHICS_POINTS)
    set |= (1u << point) - 1;
  return set & 1 << AT_COMPUTE ? set | 1 << AT_INDIRECT : set;
}

uint32_t points_from(uint32_t stages) {
  uint32_t set = points_of(stages) | 1 << AT_END;
  FOR_EACH_BIT(point, set & GRAPHICS_POINTS)
    set |= GRAPHICS_POINTS & ~((1u << point) - 1);
  return set & 1 << AT_INDIRECT ? set | 1 << AT_COMPUTE : set;
}

uint32_t actions_of(sync_scope scope) {
  uint32_t stages = scope.stages & SYNC_ALL ? ~0u : scope.stages;
  uint32_t access = scope.access & ACCESS_ALL ? ~0u : scope.access;
  uint32_t set = 0;
  for (uint32_t i = 0; i < ACTION_COUNT; i++)
    set |= (uint32_t)(ACTIONS[i].stages & stages && ACTIONS[i].access & access) << i;
  return set;
}

uint32_t action_points(uint32_t action) {
  return points_of(ACTIONS[action].stages);
}

static uint16_t shader_stages(const graph_use *use) {
  return (use->stages >> STAGE_COMPUTE & 1 ? SYNC_COMPUTE : 0) |
         (use->stages >> STAGE_VERTEX & 1 ? SYNC_VERTEX : 0) |
         (use->stages >> STAGE_FRAGMENT & 1 ? SYNC_FRAGMENT : 0);
}

static bool is_attachment(const graph_use *use) {
  return use->kind == USE_COLOR || use->kind == USE_DEPTH;
}

sync_scope use_scope(const graph_use *use, const plan_use *how) {
  static const struct {
    uint16_t stage, read, write;
  } kinds[] = {
      [USE_SAMPLED] = {0, ACCESS_SAMPLED_READ, 0},
      [USE_STORAGE] = {0, ACCESS_STORAGE_READ, ACCESS_STORAGE_WRITE},
      [USE_UNIFORM] = {0, ACCESS_UNIFORM_READ, 0},
      [USE_ATTRIBUTE] = {SYNC_ATTRIBUTE, ACCESS_ATTRIBUTE_READ, 0},
      [USE_INDIRECT] = {SYNC_INDIRECT, ACCESS_INDIRECT_READ, 0},
      [USE_COLOR] = {SYNC_COLOR, ACCESS_COLOR_READ, ACCESS_COLOR_WRITE},
      [USE_DEPTH] = {SYNC_DEPTH, ACCESS_DEPTH_READ, ACCESS_DEPTH_WRITE},
      [USE_COPY] = {SYNC_COPY, ACCESS_TRANSFER_READ, ACCESS_TRANSFER_WRITE},
      [USE_SCALE] = {SYNC_SCALE, ACCESS_TRANSFER_READ, ACCESS_TRANSFER_WRITE},
      [USE_RESOLVE] = {SYNC_RESOLVE, ACCESS_TRANSFER_READ, ACCESS_TRANSFER_WRITE},
      [USE_CLEAR] = {SYNC_CLEAR, 0, ACCESS_TRANSFER_WRITE},
  };
  /* Loading an attachment reads it; clearing or discarding it, at either end, writes it. */
  bool reads = use->reads || (is_attachment(use) && how->load == LOAD_KEEP);
  bool writes = use->writes || (is_attachment(use) && (how->load != LOAD_KEEP || how->discard));
  return (sync_scope){kinds[use->kind].stage ? kinds[use->kind].stage : shader_stages(use),
                      (reads ? kinds[use->kind].read : 0) | (writes ? kinds[use->kind].write : 0)};
}

uint32_t step_stages(const plan_step *step) {
  const graph_pass *pass = step->pass;
  uint32_t stages = pass->type == PASS_COMPUTE  ? SYNC_COMPUTE
                    : pass->type == PASS_RENDER ? SYNC_VERTEX | SYNC_FRAGMENT
                                                : 0;
  for (uint32_t i = 0; i < pass->use_count; i++)
    stages |= use_scope(&pass->uses[i], &step->uses[i]).stages;
  return stages;
}

bool layout_suits(const graph_use *use, const plan_use *how) {
  bool transfers = use->kind >= USE_COPY;
  switch (how->layout) {
  case LAYOUT_GENERAL:
    return true;
  case LAYOUT_ATTACHMENT:
    return is_attachment(use);
  case LAYOUT_READ_ONLY:
    return use->kind == USE_SAMPLED || (use->kind == USE_DEPTH && !use->writes && how->load != LOAD_CLEAR);
  case LAYOUT_TRANSFER_FROM:
    return transfers && !use->writes;
  case LAYOUT_TRANSFER_TO:
    return transfers && !use->reads;
  default:
    return false;
  }
}

static uint32_t queue_stages(int channel) {
  return channel == CHANNEL_RENDER    ? GRAPHICS_QUEUE
         : channel == CHANNEL_COMPUTE ? COMPUTE_QUEUE
                                      : TRANSFER_QUEUE;
}

bool queue_has_scope(int channel, sync_scope scope) {
  uint32_t stages = scope.stages & SYNC_ALL ? queue_stages(channel) : scope.stages, possible = ACCESS_ALL;
  for (uint32_t i = 0; i < ACTION_COUNT; i++)
    possible |= ACTIONS[i].stages & stages ? ACTIONS[i].access : 0;
  return !(scope.stages & ~queue_stages(channel)) && !(scope.access & ~possible);
}

bool queue_can_run(int channel, const weft_graph *graph, const graph_pass *pass) {
  if (channel == CHANNEL_RENDER)
    return true;
  if (pass->type == PASS_COMPUTE)
    return channel == CHANNEL_COMPUTE;
  for (const graph_use *use = pass->uses; use < pass->uses + pass->use_count; use++) {
    const graph_resource *resource = &graph->resources.items[use->resource];
    bool copies = use->kind == USE_COPY && resource->samples == 1;
    bool clears = use->kind == USE_CLEAR && (resource->is_buffer || channel == CHANNEL_COMPUTE);
    if (resource_is_depth(resource) || !(copies || clears))
      return false;
  }
  return pass->type != PASS_RENDER;
}
