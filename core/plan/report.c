/* The plan as the public API describes it. */
#include "graph/needs.h"
#include "plan/planner.h"

typedef struct plan_report {
  LIST(weft_plan_pass) passes;
  LIST(weft_plan_batch) batches;
  LIST(weft_plan_resource) resources;
} plan_report;

static const char *const CHANNEL_REASONS[] = {
    [CHOSEN_BY_DEFAULT] = "no other channel promises a gain",
    [CHOSEN_BY_USER] = "its `channel` key says so",
    [CHOSEN_FOR_ABILITY] = "it needs a queue that can draw",
    [CHOSEN_FOR_OVERLAP] = "it can run beside raster work",
    [CHOSEN_FOR_TRANSFER] = "it overlaps the shaders of other frames there",
    [CHOSEN_BY_FIRST_USER] = "it stays with the pass that needs it",
    [CHOSEN_BY_SERIAL] = "the plan is serial",
};

static const char *const STORAGE_REASONS[] = {
    [STORAGE_STREAMED] = "a transfer channel uses it while other frames run",
    [STORAGE_KEPT] = "it is kept between frames",
    [STORAGE_HISTORY] = "it has a second copy for .previous",
};

static bool listed_earlier(const graph_pass *pass, const graph_use *use, bool writes) {
  for (const graph_use *other = pass->uses; other < use; other++)
    if (other->resource == use->resource && other->previous == use->previous &&
        (writes ? other->writes : other->reads))
      return true;
  return false;
}

static weft_names name_uses(weft_plan *plan, const graph_pass *pass, bool writes) {
  const char **names = ARENA_NEW(&plan->arena, const char *, pass->use_count);
  uint32_t count = 0;
  FOR_EACH_USE(use, pass) {
    const char *name = plan->graph->resources.items[use->resource].name;
    if (names && (writes ? use->writes : use->reads) && !listed_earlier(pass, use, writes))
      names[count++] = use->previous ? arena_printf(&plan->arena, "%s.previous", name) : name;
  }
  return (weft_names){names, count};
}

static weft_names name_needs(weft_plan *plan, const graph_pass *pass) {
  const char *names[FEATURE_COUNT];
  feature_set needed = pass_features(pass);
  uint32_t count = features_name_all(&needed, names);
  return (weft_names){count ? arena_copy(&plan->arena, names, count, sizeof *names) : NULL, count};
}

static weft_plan_pass describe_pass(weft_plan *plan, const graph_pass *pass) {
  return (weft_plan_pass){.name = pass->desc.name,
                          .kind = pass->desc.kind,
                          .origin = pass->desc.origin,
                          .once = pass->desc.once,
                          .size = {pass->size[0], pass->size[1], pass->size[2]},
                          .reads = name_uses(plan, pass, false),
                          .writes = name_uses(plan, pass, true),
                          .needs = name_needs(plan, pass)};
}

static void describe_step(weft_plan *plan, const plan_step *step, weft_plan_pass *described) {
  const plan_group *group = &plan->groups.items[step->group];
  bool first = step == &plan->steps.items[group->first_step];
  *described = describe_pass(plan, step->pass);
  described->channel = (weft_channel)(step->channel + 1);
  described->reason = CHANNEL_REASONS[step->reason];
  described->after = (weft_indices){step->after, step->after_count};
  described->batch = group->batch;
  described->group = step->group;
  described->barriers = step->barrier_count;
  described->start_ms = first ? group->start_ms + BARRIER_MS : described[-1].start_ms + described[-1].cost_ms;
  described->cost_ms = step->cost_ms;
  const graph_pass *pass = step->pass;
  described->tiled = pass_policy_of(pass)->tiled;
  described->link = pass_traits_of(pass)->crosses ? pass->crossing.number : 0;
  described->bytes = cost_transfer_bytes(plan->graph, pass);
}

/* The critical path is the dearest sequence of steps that each wait for the one before. A step follows all
 * that it waits for, so one walk finds the dearest sequence that ends at each. */
static void mark_critical(weft_plan *plan, weft_plan_pass *passes) {
  double *path_ms = ARENA_NEW(&plan->arena, double, plan->steps.count);
  uint32_t *before = ARENA_NEW(&plan->arena, uint32_t, plan->steps.count), last = 0;
  if (!path_ms || !before)
    return;
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    before[i] = PLAN_NONE;
    for (uint32_t j = 0; j < passes[i].after.count; j++)
      if (path_ms[passes[i].after.items[j]] > path_ms[i]) {
        before[i] = passes[i].after.items[j];
        path_ms[i] = path_ms[before[i]];
      }
    path_ms[i] += passes[i].cost_ms + BARRIER_MS;
    last = path_ms[i] > path_ms[last] ? i : last;
  }
  for (; last != PLAN_NONE; last = before[last])
    passes[last].critical = true;
}

static void describe_culled(weft_plan *plan, weft_plan_pass *end) {
  next_users *next = ARENA_NEW(&plan->arena, next_users, plan->graph->resources.count);
  for (uint32_t i = plan->graph->passes.count; next && i-- > 0;) {
    const graph_pass *pass = &plan->graph->passes.items[i];
    if (plan->step_of[i] == PLAN_NONE) {
      *--end = describe_pass(plan, pass);
      end->culled = true;
      end->reason = explain_culling(plan, pass, next);
    }
    note_users(plan->graph, pass, next);
  }
}

static void describe_passes(weft_plan *plan, plan_report *report) {
  report->passes.count = plan->steps.count;
  for (uint32_t i = 0; i < plan->graph->passes.count; i++)
    report->passes.count += plan->step_of[i] == PLAN_NONE;
  report->passes.items = ARENA_NEW(&plan->arena, weft_plan_pass, report->passes.count);
  if (!report->passes.items)
    return;
  for (uint32_t i = 0; i < plan->steps.count; i++)
    describe_step(plan, &plan->steps.items[i], &report->passes.items[i]);
  mark_critical(plan, report->passes.items);
  describe_culled(plan, report->passes.items + report->passes.count);
}

static weft_indices list_waits(weft_plan *plan, const uint32_t *waits) {
  uint32_t found[CHANNEL_COUNT], count = 0;
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (waits[c] != PLAN_NONE)
      found[count++] = waits[c];
  return (weft_indices){arena_copy(&plan->arena, found, count, sizeof *found), count};
}

static void describe_batches(weft_plan *plan, plan_report *report) {
  uint32_t *steps = ARENA_NEW(&plan->arena, uint32_t, plan->steps.count);
  for (const plan_batch *batch = plan->batches.items; batch < plan->batches.items + plan->batches.count;
       batch++) {
    weft_plan_batch *described = LIST_ADD(&plan->arena, report->batches);
    if (!described || !steps)
      return;
    uint32_t count = 0;
    for (uint32_t at = batch->first_group; at != PLAN_NONE; at = plan->groups.items[at].next)
      for (uint32_t i = 0; i < plan->groups.items[at].step_count; i++)
        steps[count++] = plan->groups.items[at].first_step + i;
    *described = (weft_plan_batch){(weft_channel)(batch->channel + 1),
                                   {steps, count},
                                   list_waits(plan, batch->waits),
                                   list_waits(plan, batch->waits_previous)};
    steps += count;
  }
}

static void describe_resources(weft_plan *plan, plan_report *report) {
  uint32_t next_heap = plan->heaps.count;
  for (uint32_t i = 0; i < plan->graph->resources.count; i++) {
    const plan_resource *resource = &plan->resources[i];
    weft_plan_resource *described = resource->storage ? LIST_ADD(&plan->arena, report->resources) : NULL;
    bool shared = resource->storage == STORAGE_SHARED;
    if (described)
      *described =
          (weft_plan_resource){.name = plan->graph->resources.items[i].name,
                               .origin = plan->graph->resources.items[i].origin,
                               .bytes = resource->bytes,
                               .transient = shared,
                               .reason = STORAGE_REASONS[resource->storage],
                               .heap = storage_in_heap(resource->storage) ? resource->heap : next_heap++,
                               .offset = resource->offset,
                               .first = resource->first_step,
                               .last = resource->last_step};
  }
}

static const plan_report *report_of(weft_plan *plan) {
  static const plan_report empty;
  if (!plan->report && (plan->report = ARENA_NEW(&plan->arena, plan_report, 1))) {
    describe_passes(plan, plan->report);
    describe_batches(plan, plan->report);
    describe_resources(plan, plan->report);
  }
  return plan->report && !plan->arena.failed ? plan->report : &empty;
}

weft_plan_pass *plan_described_steps(weft_plan *plan) {
  return report_of(plan)->passes.items;
}

const weft_plan_pass *weft_plan_pass_at(weft_plan *plan, uint32_t index) {
  const plan_report *report = report_of(plan);
  return index < report->passes.count ? &report->passes.items[index] : NULL;
}

const weft_plan_batch *weft_plan_batch_at(weft_plan *plan, uint32_t index) {
  const plan_report *report = report_of(plan);
  return index < report->batches.count ? &report->batches.items[index] : NULL;
}

const weft_plan_resource *weft_plan_resource_at(weft_plan *plan, uint32_t index) {
  const plan_report *report = report_of(plan);
  return index < report->resources.count ? &report->resources.items[index] : NULL;
}
