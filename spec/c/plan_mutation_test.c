/* The checker can fail: plans are broken one way at a time, and it must object each time. That also shows
 * that the planner asks for no wait that it could do without. */
#include "graph/declare.h"
#include "plan_random.h"

typedef struct tally {
  const char *what;
  uint32_t tried, missed;
} tally;

static uint64_t seed; /* of the plan at hand; 0 for a sample */

static void expect_objection(tally *tally, const weft_plan *plan, uint32_t index) {
  tally->tried++;
  if (weft_plan_check(plan, NULL) != WEFT_DEVICE && tally->missed++ < 5)
    fprintf(stderr, "no objection to %s %u, with seed %llu\n", tally->what, index, (unsigned long long)seed);
}

/* Runs the checker with `place` changed to `value`, and puts it back. */
#define MUTATE(tally, plan, index, place, value)                                                             \
  do {                                                                                                       \
    __typeof__(place) saved = (place);                                                                       \
    (place) = (value);                                                                                       \
    expect_objection((tally), (plan), (index));                                                              \
    (place) = saved;                                                                                         \
  } while (0)

static const plan_barrier NO_BARRIER = {.resource = PLAN_NONE};

static void drop_waits(tally *tally, weft_plan *plan) {
  for (uint32_t i = 0; i < plan->batches.count; i++)
    for (int c = 0; c < CHANNEL_COUNT; c++)
      if (plan->batches.items[i].waits[c] != PLAN_NONE)
        MUTATE(tally, plan, i, plan->batches.items[i].waits[c], PLAN_NONE);
}

/* Two kinds of wait on the frame before may be stricter than they need be. A copy with history is reused
 * after two frames, not one; and memory is handed on by whole resources, though channels use parts. */
static bool waits_exactly(const weft_plan *plan) {
  for (uint32_t i = 0; i < plan->graph->resources.count; i++) {
    const plan_resource *resource = &plan->resources[i];
    bool in_parts = plan->graph->resources.items[i].mips * plan->graph->resources.items[i].layers > 1;
    if (resource->storage == STORAGE_HISTORY ||
        (storage_in_heap(resource->storage) && in_parts && resource->channels & (resource->channels - 1)))
      return false;
  }
  return true;
}

static void drop_previous_waits(tally *tally, weft_plan *plan) {
  if (!waits_exactly(plan))
    return;
  for (uint32_t i = 0; i < plan->batches.count; i++)
    for (int c = 0; c < CHANNEL_COUNT; c++)
      if (plan->batches.items[i].waits_previous[c] != PLAN_NONE)
        MUTATE(tally, plan, i, plan->batches.items[i].waits_previous[c], PLAN_NONE);
}

static void drop_transitions(tally *tally, weft_plan *plan) {
  for (uint32_t i = 0; i < plan->barriers.count; i++)
    if (plan->barriers.items[i].from_layout != plan->barriers.items[i].to_layout)
      MUTATE(tally, plan, i, plan->barriers.items[i], NO_BARRIER);
}

/* One barrier may happen to do another's work. But two dependent steps of one batch need some barrier
 * between them, so all of those go at once. */
static void drop_barriers_between(tally *tally, weft_plan *plan, uint32_t earlier, uint32_t later) {
  plan_group *groups = plan->groups.items;
  uint32_t counts[4 * MOST_PASSES];
  if (groups[earlier].batch != groups[later].batch || !CHECK(later < COUNT_OF(counts)))
    return;
  for (uint32_t at = earlier; at != later;) {
    at = groups[at].next;
    counts[at] = groups[at].barrier_count;
    groups[at].barrier_count = 0;
  }
  expect_objection(tally, plan, later);
  for (uint32_t at = earlier; at != later;) {
    at = groups[at].next;
    groups[at].barrier_count = counts[at];
  }
}

static void drop_dependencies(tally *tally, weft_plan *plan) {
  for (const plan_step *step = plan->steps.items; step < plan->steps.items + plan->steps.count; step++)
    for (uint32_t i = 0; i < step->after_count; i++)
      drop_barriers_between(tally, plan, plan->steps.items[step->after[i]].group, step->group);
}

/* Moves `b` onto `a`, in a heap that is made to suit both, so that only the overlap is wrong. */
static void overlap_pair(tally *tally, weft_plan *plan, const plan_resource *a, plan_resource *b) {
  plan_resource moved = *b;
  moved.heap = a->heap;
  moved.memory_class = a->memory_class;
  moved.offset = a->offset + a->bytes - 1;
  moved.alignment = 1;
  plan->heaps.items[a->heap].bytes += b->bytes;
  MUTATE(tally, plan, (uint32_t)(b - plan->resources), *b, moved);
  plan->heaps.items[a->heap].bytes -= moved.bytes;
}

/* Overlaps by one byte each resource with the next whose life, counted in groups, meets its own. */
static void overlap_resources(tally *tally, weft_plan *plan) {
  const plan_step *steps = plan->steps.items;
  plan_resource *end = plan->resources + plan->graph->resources.count;
  for (plan_resource *a = plan->resources; a < end; a++)
    for (plan_resource *b = a + 1; b < end && storage_in_heap(a->storage); b++)
      if (storage_in_heap(b->storage) && steps[a->first_step].group <= steps[b->last_step].group &&
          steps[b->first_step].group <= steps[a->last_step].group) {
        overlap_pair(tally, plan, a, b);
        break;
      }
}

/* A batch is made to wait for one that waits for it. */
static void close_cycles(tally *tally, weft_plan *plan) {
  for (uint32_t i = 0; i < plan->batches.count; i++)
    for (int c = 0; c < CHANNEL_COUNT; c++) {
      const plan_batch *batch = &plan->batches.items[i];
      if (batch->waits[c] != PLAN_NONE)
        MUTATE(tally, plan, i, plan->batches.items[batch->waits[c]].waits[batch->channel], i);
    }
}

static void name_foreign_stages(tally *tally, weft_plan *plan) {
  for (const plan_group *group = plan->groups.items; group < plan->groups.items + plan->groups.count; group++)
    if (group->channel != CHANNEL_RENDER && group->barrier_count) {
      sync_scope *from = &plan->barriers.items[group->first_barrier].from;
      MUTATE(tally, plan, group->first_barrier, from->stages,
             from->stages | (group->channel == CHANNEL_COMPUTE ? SYNC_FRAGMENT : SYNC_COMPUTE));
    }
}

static void break_random_plans(void) {
  struct {
    void (*mutate)(tally *, weft_plan *);
    tally tally;
  } ways[] = {{drop_waits, {.what = "the loss of a wait in batch"}},
              {drop_previous_waits, {.what = "the loss of a wait on the frame before in batch"}},
              {drop_transitions, {.what = "the loss of the layout change in barrier"}},
              {drop_dependencies, {.what = "the loss of the barriers up to group"}},
              {overlap_resources, {.what = "the overlap of resource"}},
              {close_cycles, {.what = "a cycle through batch"}},
              {name_foreign_stages, {.what = "a foreign stage in barrier"}}};
  for (seed = 1; seed <= rounds(3000); seed++) {
    weft_plan *plan = random_plan(seed, &(uint64_t){0});
    for (size_t i = 0; i < COUNT_OF(ways); i++)
      ways[i].mutate(&ways[i].tally, plan);
    CHECK(proven(plan));
    weft_plan_destroy(plan);
  }
  for (size_t i = 0; i < COUNT_OF(ways); i++) {
    const tally *tally = &ways[i].tally;
    printf("%u of %u objections to %s N\n", tally->tried - tally->missed, tally->tried, tally->what);
    CHECK(tally->tried > 200 && !tally->missed);
  }
  seed = 0;
}

/* Each pass of these samples needs the one before, through one resource, so every barrier is needed. */
static weft_plan *buffer_sample(void) {
  kit kit = kit_start();
  weft_view counts = BUFFER(&kit, "counts");
  COMPUTE(&kit, PASS("count"), COVER("put", counts));
  COMPUTE(&kit, PASS("scan"), BIND("updated", counts));
  weft_graph_compute(kit.graph,
                     &(weft_compute_desc){PASS("use", .always = true), kit.compute, .indirect = counts});
  return kit_plan(&kit);
}

static weft_plan *raster_sample(void) {
  kit kit = kit_start();
  weft_view scene = IMAGE(&kit, "scene");
  DRAW(&kit, PASS("solid"), scene, NO_BINDS);
  COMPUTE(&kit, PASS("meter", .always = true), BIND("sampled", scene));
  DRAW(&kit, PASS("glass"), scene, NO_BINDS);
  weft_graph_download(kit.graph, &(weft_download_desc){PASS("out", .channel = WEFT_CHANNEL_RENDER), scene});
  return kit_plan(&kit);
}

static weft_plan *history_sample(void) {
  kit kit = kit_start();
  weft_view trail = IMAGE(&kit, "trail");
  COMPUTE(&kit, PASS("fade", .always = true), BIND("sampled", previous_of(trail)), COVER("stored", trail));
  return kit_plan(&kit);
}

static weft_plan *mip_sample(void) {
  kit kit = kit_start();
  weft_view chain = IMAGE(&kit, "chain", .mips = 2, .keep = true);
  COMPUTE(&kit, PASS("down"), BIND("sampled", mip_of(chain, 0)), COVER("stored", mip_of(chain, 1)));
  DRAW(&kit, PASS("up", .always = true), mip_of(chain, 0), BIND("sampled", mip_of(chain, 1)));
  return kit_plan(&kit);
}

static weft_view written_buffer(kit *kit, const char *name) {
  weft_view buffer = BUFFER(kit, name, .has_clear = true);
  COMPUTE(kit, PASS(name, .channel = WEFT_CHANNEL_RENDER), COVER("put", buffer));
  return buffer;
}

static void add_draw(kit *kit, kit_front front, weft_render_desc desc, weft_draw draw) {
  desc.pass.always = true;
  desc.shader = kit->render[front][1];
  desc.color_count = 1;
  desc.draws = &draw;
  desc.draw_count = 1;
  weft_graph_render(kit->graph, &desc);
}

/* The records are given, so that only the count asks for the stage that reads both. */
static weft_plan *counted_sample(void) {
  kit kit = kit_start();
  weft_view color = IMAGE(&kit, "color");
  weft_draw draw = {.indirect = BUFFER(&kit, "records", .keep = true)};
  draw.indices = written_buffer(&kit, "indices");
  draw.count_buffer = written_buffer(&kit, "count");
  add_draw(&kit, FRONT_PLAIN, (weft_render_desc){PASS("draw"), .colors = &color}, draw);
  return kit_plan(&kit);
}

/* A compute pass writes what one of the two stages reads, and another reads what that stage writes. */
static weft_plan *meshed_sample(const char *read, const char *written) {
  kit kit = kit_start();
  weft_view color = IMAGE(&kit, "color");
  weft_bind binds[] = {
      BIND("heights", IMAGE(&kit, "heights", .keep = true)), BIND("lods", BUFFER(&kit, "lods", .keep = true)),
      BIND("bounds", BUFFER(&kit, "bounds", .keep = true)),
      BIND("culled", BUFFER(&kit, "culled", .keep = true)), BIND("made", BUFFER(&kit, "made", .keep = true))};
  weft_view input = binds_find(binds, COUNT_OF(binds), read)->view;
  weft_view result = binds_find(binds, COUNT_OF(binds), written)->view;
  bool is_image = resource_has_texels(graph_viewed(kit.graph, input));
  COMPUTE(&kit, PASS("before", .channel = WEFT_CHANNEL_RENDER), COVER(is_image ? "stored" : "put", input));
  add_draw(&kit, FRONT_MESHED,
           (weft_render_desc){PASS("draw"), .binds = binds, .bind_count = COUNT_OF(binds), .colors = &color},
           (weft_draw){.groups = {1}});
  COMPUTE(&kit, PASS("after", .channel = WEFT_CHANNEL_RENDER, .always = true), BIND("got", result));
  return kit_plan(&kit);
}

/* Each barrier that names `stage` is made to name `instead`, which is logically neither before nor after. */
static void misname_stage(weft_plan *plan, sync_mask stage, sync_mask instead) {
  tally tally = {.what = "the wrong stage in barrier"};
  for (uint32_t i = 0; i < plan->barriers.count; i++) {
    plan_barrier *barrier = &plan->barriers.items[i];
    if (barrier->to.stages & stage && barrier->from.stages & SYNC_COMPUTE && barrier->from.access)
      MUTATE(&tally, plan, i, barrier->to.stages, (barrier->to.stages & ~stage) | instead);
    if (barrier->from.stages == stage && barrier->from.access && barrier->to.stages == SYNC_COMPUTE)
      MUTATE(&tally, plan, i, barrier->from.stages, instead);
  }
  CHECK(tally.tried >= 1 && !tally.missed);
  weft_plan_destroy(plan);
}

static void break_draws(void) {
  misname_stage(counted_sample(), SYNC_INDIRECT, SYNC_COPY);
  misname_stage(counted_sample(), SYNC_ATTRIBUTE, SYNC_MESH);
  misname_stage(meshed_sample("bounds", "culled"), SYNC_TASK, SYNC_VERTEX);
  misname_stage(meshed_sample("heights", "made"), SYNC_MESH, SYNC_VERTEX);
}

/* The second pass promises to cover its target, but its state leaves some of what the first has drawn. */
static void break_a_partial_draw(kit_front front, weft_render_desc partial) {
  kit kit = kit_start();
  weft_view image = IMAGE(&kit, "image", .layers = front == FRONT_LAYERED ? 2 : 1);
  DRAW(&kit, PASS("first"), ((weft_view){.resource = image.resource, .layers = 1}), NO_BINDS);
  partial.pass.name = "second";
  partial.colors = &image;
  add_draw(&kit, front, partial, (weft_draw){.vertices = 3});
  kit_output(&kit, "out", image);
  weft_plan *plan = kit_plan(&kit);
  tally tally = {.what = "the loss of what was drawn before step"};
  uint32_t second = plan->step_of[1];
  CHECK(plan->step_of[0] != PLAN_NONE);
  MUTATE(&tally, plan, second, plan->steps.items[second].uses[0].load, LOAD_CLEAR);
  MUTATE(&tally, plan, second, plan->steps.items[second].uses[0].load, LOAD_DISCARD);
  CHECK(!tally.missed);
  weft_plan_destroy(plan);
}

static void break_partial_draws(void) {
  break_a_partial_draw(FRONT_LAYERED, (weft_render_desc){0});
  break_a_partial_draw(FRONT_PLAIN,
                       (weft_render_desc){.covers = true, .scissor = &(weft_scissor){0, 0, 8, 8}});
  break_a_partial_draw(
      FRONT_PLAIN, (weft_render_desc){.covers = true, .viewport = &(weft_viewport){.width = 8, .height = 8}});
  break_a_partial_draw(FRONT_PLAIN,
                       (weft_render_desc){.covers = true, .targets = &(weft_target_state){.unwritten = 8}});
}

/* A barrier that only holds a write back behind reads has no memory to make visible. */
static void drop_memory_barriers(tally *tally, weft_plan *plan) {
  for (uint32_t i = 0; i < plan->barriers.count; i++) {
    plan_barrier *barrier = &plan->barriers.items[i];
    if (!barrier->from.access || barrier->aliasing)
      continue;
    MUTATE(tally, plan, i, *barrier, NO_BARRIER);
    MUTATE(tally, plan, i, barrier->from.stages, SYNC_CLEAR);
    MUTATE(tally, plan, i, barrier->from.access, 0);
    for (uint32_t bit = 1; bit < ACCESS_ALL; bit *= 2)
      if (barrier->to.access & bit && bit != ACCESS_COLOR_READ)
        MUTATE(tally, plan, i, barrier->to.access, barrier->to.access & ~bit);
  }
}

static void break_samples(void) {
  weft_plan *samples[] = {buffer_sample(), raster_sample(), history_sample(), mip_sample()};
  for (size_t i = 0; i < COUNT_OF(samples); i++) {
    tally tally = {.what = "the weakening of barrier"};
    drop_memory_barriers(&tally, samples[i]);
    CHECK(tally.tried >= 4 && !tally.missed);
    weft_plan_destroy(samples[i]);
  }
}

static void break_contents(void) {
  tally tally = {.what = "the wrong load or store in step"};
  weft_plan *plan = raster_sample();
  plan_step *steps = plan->steps.items;
  MUTATE(&tally, plan, 0, steps[0].uses[0].load, LOAD_DISCARD);
  MUTATE(&tally, plan, 0, steps[0].uses[0].discard, true);
  MUTATE(&tally, plan, 2, steps[2].uses[0].load, LOAD_CLEAR);
  MUTATE(&tally, plan, 1, steps[1].uses[0].layout, LAYOUT_ATTACHMENT);
  CHECK(!tally.missed);
  weft_plan_destroy(plan);
}

static void break_a_gate(void) {
  kit kit = kit_start();
  weft_wait go = {.event = weft_graph_event(kit.graph, &(weft_event_desc){"go", .external = true})};
  COMPUTE(&kit, PASS("early", .always = true), NO_BINDS);
  COMPUTE(&kit, PASS("late", .always = true, .waits = &go, .wait_count = 1), NO_BINDS);
  weft_plan *plan = kit_plan(&kit);
  plan->batches.items[0].ordinal = 1;
  plan->batches.items[1].ordinal = 0;
  weft_error error;
  CHECK(weft_plan_check(plan, &error) == WEFT_DEVICE);
  CHECK(strstr(error.message, "\"early\"") && strstr(error.message, "\"late\""));
  weft_plan_destroy(plan);
}

int main(void) {
  break_samples();
  break_contents();
  break_draws();
  break_partial_draws();
  break_a_gate();
  break_random_plans();
  return kit_summary();
}
