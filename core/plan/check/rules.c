#include "plan/check/rules.h"

enum { EVERY_POINT = (1 << POINT_COUNT) - 1, EVERY_STAGE = (1u << SYNC_STAGE_COUNT) - 1 };

/* The queues that have a stage, by the channels that may run on them. */
enum {
  GRAPHICS_QUEUE = 1 << CHANNEL_RENDER,
  SHADER_QUEUES = GRAPHICS_QUEUE | 1 << CHANNEL_COMPUTE,
  EVERY_QUEUE = (1 << CHANNEL_COUNT) - 1,
};

static const struct {
  uint32_t points, queues;
} STAGE_RULES[SYNC_STAGE_COUNT] = {
    [SYNC_INDEX_INDIRECT] = {1 << AT_INDIRECT, SHADER_QUEUES},
    [SYNC_INDEX_ATTRIBUTE] = {1 << AT_ATTRIBUTE, GRAPHICS_QUEUE},
    [SYNC_INDEX_VERTEX] = {1 << AT_VERTEX, GRAPHICS_QUEUE},
    [SYNC_INDEX_TASK] = {1 << AT_TASK, GRAPHICS_QUEUE},
    [SYNC_INDEX_MESH] = {1 << AT_MESH, GRAPHICS_QUEUE},
    [SYNC_INDEX_FRAGMENT] = {1 << AT_FRAGMENT, GRAPHICS_QUEUE},
    [SYNC_INDEX_DEPTH] = {1 << AT_EARLY_TESTS | 1 << AT_LATE_TESTS, GRAPHICS_QUEUE},
    [SYNC_INDEX_COLOR] = {1 << AT_COLOR, GRAPHICS_QUEUE},
    [SYNC_INDEX_COMPUTE] = {1 << AT_COMPUTE, SHADER_QUEUES},
    [SYNC_INDEX_COPY] = {1 << AT_COPY, EVERY_QUEUE},
    [SYNC_INDEX_SCALE] = {1 << AT_SCALE, GRAPHICS_QUEUE},
    [SYNC_INDEX_RESOLVE] = {1 << AT_RESOLVE, GRAPHICS_QUEUE},
    [SYNC_INDEX_CLEAR] = {1 << AT_CLEAR, EVERY_QUEUE},
    [SYNC_INDEX_ALL] = {EVERY_POINT, EVERY_QUEUE},
};

/* The points of each pipeline that has more than one. Only those of one pipeline are logically ordered. */
static const uint32_t PIPELINE_POINTS[] = {
    1 << AT_INDIRECT | 1 << AT_ATTRIBUTE | 1 << AT_VERTEX | 1 << AT_EARLY_TESTS | 1 << AT_FRAGMENT |
        1 << AT_LATE_TESTS | 1 << AT_COLOR,
    1 << AT_INDIRECT | 1 << AT_TASK | 1 << AT_MESH | 1 << AT_EARLY_TESTS | 1 << AT_FRAGMENT |
        1 << AT_LATE_TESTS | 1 << AT_COLOR,
    1 << AT_INDIRECT | 1 << AT_COMPUTE,
};

#define ACTION(stage, access) {SYNC_##stage, ACCESS_##access},
static const sync_scope ACTIONS[ACTION_COUNT] = {WRITING_ACTIONS(ACTION) READING_ACTIONS(ACTION)};

static const sync_mask SHADER_STAGES[] = {
    [STAGE_COMPUTE] = SYNC_COMPUTE, [STAGE_VERTEX] = SYNC_VERTEX, [STAGE_FRAGMENT] = SYNC_FRAGMENT,
    [STAGE_TASK] = SYNC_TASK,       [STAGE_MESH] = SYNC_MESH,
};

enum {
  AS_ATTACHMENT = 1 << LAYOUT_ATTACHMENT,
  AS_READ_ONLY = 1 << LAYOUT_READ_ONLY,
  AS_TRANSFER = 1 << LAYOUT_TRANSFER_FROM | 1 << LAYOUT_TRANSFER_TO,
};

static const struct {
  sync_mask stage; /* 0 for those of the shaders that make the use */
  sync_mask read, write;
  uint32_t layouts;      /* bits: those that may suit it, besides the general one */
  uint32_t image_queues; /* that can do it to a colour image of one sample, if not all that have its stage */
  bool blends;
} USE_RULES[] = {
    [USE_SAMPLED] = {0, ACCESS_SAMPLED_READ, .layouts = AS_READ_ONLY},
    [USE_STORAGE] = {0, ACCESS_STORAGE_READ, .write = ACCESS_STORAGE_WRITE},
    [USE_UNIFORM] = {0, .read = ACCESS_UNIFORM_READ},
    [USE_ATTRIBUTE] = {SYNC_ATTRIBUTE, .read = ACCESS_ATTRIBUTE_READ},
    [USE_INDIRECT] = {SYNC_INDIRECT, .read = ACCESS_INDIRECT_READ},
    [USE_COLOR] = {SYNC_COLOR, ACCESS_COLOR_READ, ACCESS_COLOR_WRITE, AS_ATTACHMENT, .blends = true},
    [USE_DEPTH] = {SYNC_DEPTH, ACCESS_DEPTH_READ, ACCESS_DEPTH_WRITE,
                   .layouts = AS_ATTACHMENT | AS_READ_ONLY},
    [USE_COPY] = {SYNC_COPY, ACCESS_TRANSFER_READ, ACCESS_TRANSFER_WRITE, .layouts = AS_TRANSFER},
    [USE_SCALE] = {SYNC_SCALE, ACCESS_TRANSFER_READ, ACCESS_TRANSFER_WRITE, .layouts = AS_TRANSFER},
    [USE_RESOLVE] = {SYNC_RESOLVE, ACCESS_TRANSFER_READ, ACCESS_TRANSFER_WRITE, .layouts = AS_TRANSFER},
    [USE_CLEAR] = {SYNC_CLEAR, 0, ACCESS_TRANSFER_WRITE, AS_TRANSFER, .image_queues = SHADER_QUEUES},
};

/* The stages in which a pass works whatever its uses and its program are. Blits, fills and transfers have
 * none. */
static const sync_mask PASS_STAGES[PASS_KIND_COUNT] = {
    [PASS_COMPUTE] = SYNC_COMPUTE, [PASS_RENDER] = SYNC_FRAGMENT,      [PASS_TILED] = SYNC_COMPUTE,
    [PASS_DEAL] = SYNC_COMPUTE,    [PASS_KEEP_HISTORY] = SYNC_COMPUTE,
};

_Static_assert(COUNT_OF(SHADER_STAGES) == STAGE_COUNT, "a row for each shader stage");
_Static_assert(COUNT_OF(USE_RULES) == USE_KIND_COUNT, "a row for each kind of use");

uint32_t points_of(sync_mask stages) {
  uint32_t set = 0;
  FOR_EACH_BIT(stage, stages & EVERY_STAGE)
    set |= STAGE_RULES[stage].points;
  return set;
}

uint32_t points_up_to(sync_mask stages) {
  uint32_t own = points_of(stages);
  uint32_t set = own;
  for (size_t i = 0; i < COUNT_OF(PIPELINE_POINTS); i++)
    FOR_EACH_BIT(point, own & PIPELINE_POINTS[i])
      set |= PIPELINE_POINTS[i] & ((1u << point) - 1);
  return set;
}

uint32_t points_from(sync_mask stages) {
  uint32_t own = points_of(stages);
  uint32_t set = own | 1 << AT_END;
  for (size_t i = 0; i < COUNT_OF(PIPELINE_POINTS); i++)
    FOR_EACH_BIT(point, own & PIPELINE_POINTS[i])
      set |= PIPELINE_POINTS[i] & ~((1u << point) - 1);
  return set;
}

action_set actions_of(sync_scope scope) {
  sync_mask stages = scope.stages & SYNC_ALL ? ~0u : scope.stages;
  sync_mask access = scope.access & ACCESS_ALL ? ~0u : scope.access;
  action_set set = 0;
  for (uint32_t i = 0; i < ACTION_COUNT; i++)
    set |= (action_set)(ACTIONS[i].stages & stages && ACTIONS[i].access & access) << i;
  return set;
}

uint32_t action_points(uint32_t action) {
  return points_of(ACTIONS[action].stages);
}

static sync_mask use_stages(const graph_use *use) {
  sync_mask stages = USE_RULES[use->kind].stage;
  FOR_EACH_BIT(stage, stages ? 0 : use->stages)
    stages |= SHADER_STAGES[stage];
  return stages;
}

bool use_is_attachment(const graph_use *use) {
  return USE_RULES[use->kind].layouts & AS_ATTACHMENT;
}

bool use_observes(const graph_use *use) {
  return use->reads && !use->covers && !USE_RULES[use->kind].blends;
}

sync_scope use_scope(const graph_use *use, const plan_use *how) {
  /* Loading an attachment reads it; clearing or discarding it, at either end, writes it. */
  bool reads = use->reads || (use_is_attachment(use) && how->load == LOAD_KEEP);
  bool writes = use->writes || (use_is_attachment(use) && (how->load != LOAD_KEEP || how->discard));
  return (sync_scope){use_stages(use),
                      (reads ? USE_RULES[use->kind].read : 0) | (writes ? USE_RULES[use->kind].write : 0)};
}

sync_mask step_stages(const plan_step *step) {
  sync_mask stages = PASS_STAGES[step->pass->kind];
  for (program_stage stage = 0; step->pass->program && stage < STAGE_COUNT; stage++)
    stages |= program_has_stage(step->pass->program, stage) ? SHADER_STAGES[stage] : 0;
  FOR_EACH_USE(use, step->pass)
    stages |= use_stages(use);
  return stages;
}

bool layout_suits(const graph_use *use, const plan_use *how) {
  uint32_t layouts = USE_RULES[use->kind].layouts | 1 << LAYOUT_GENERAL;
  if (use->writes || how->load == LOAD_CLEAR)
    layouts &= ~(1u << LAYOUT_READ_ONLY | 1u << LAYOUT_TRANSFER_FROM);
  if (use->reads)
    layouts &= ~(1u << LAYOUT_TRANSFER_TO);
  return how->layout < 32 && layouts >> how->layout & 1;
}

static sync_mask queue_stages(int channel) {
  sync_mask stages = 0;
  for (int stage = 0; stage < SYNC_STAGE_COUNT; stage++)
    stages |= (STAGE_RULES[stage].queues >> channel & 1) << stage;
  return stages;
}

bool queue_has_scope(int channel, sync_scope scope) {
  sync_mask available = queue_stages(channel);
  sync_mask stages = scope.stages & SYNC_ALL ? available : scope.stages;
  sync_mask possible = ACCESS_ALL;
  for (uint32_t i = 0; i < ACTION_COUNT; i++)
    possible |= ACTIONS[i].stages & stages ? ACTIONS[i].access : 0;
  return !(scope.stages & ~available) && !(scope.access & ~possible);
}

/* For a use with no shader, on a queue that cannot draw. */
static bool queue_can_use(int channel, const graph_resource *resource, const graph_use *use) {
  uint32_t image_queues = USE_RULES[use->kind].image_queues;
  if (use_stages(use) & ~queue_stages(channel) || resource_is_depth(resource) || resource->samples > 1)
    return false;
  return !resource_has_texels(resource) || !image_queues || image_queues >> channel & 1;
}

bool queue_can_run(int channel, const weft_graph *graph, const graph_pass *pass) {
  if (channel == CHANNEL_RENDER)
    return true;
  if (PASS_STAGES[pass->kind])
    return !(PASS_STAGES[pass->kind] & ~queue_stages(channel));
  FOR_EACH_USE(use, pass)
    if (!queue_can_use(channel, &graph->resources.items[use->resource], use))
      return false;
  return true;
}
