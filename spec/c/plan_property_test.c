/* Random graphs pass the checker. WEFT_THOROUGH=1 runs 100 times as many; an argument is a single seed. */
#include "plan_random.h"

/* What the graphs have exercised, so that a generator gone dull fails the test. */
typedef struct variety {
  uint32_t types, storages, reasons, layouts, channel_counts; /* bits */
  uint32_t serial, split, aliased, gated, waits_previous;     /* plans */
  uint32_t counted, indexed, layered;                         /* render steps */
  sync_mask stages;                                           /* that barriers wait for */
} variety;

static void note_render(variety *seen, const plan_step *step) {
  const weft_draw *draw = &step->pass->calls->draw;
  seen->counted += draw->count_buffer.resource.id != 0;
  seen->indexed += draw->indirect.resource.id && draw->indices.resource.id;
  FOR_EACH_USE(use, step->pass)
    seen->layered += use->kind == USE_COLOR && use->parts.layers > 1 &&
                     step->uses[use - step->pass->uses].load == LOAD_KEEP;
}

static void note_variety(variety *seen, const weft_plan *plan, uint64_t max_heap_bytes) {
  bool gated = false, waits_previous = false;
  uint32_t channels = 0;
  for (const plan_step *step = plan->steps.items; step < plan->steps.items + plan->steps.count; step++) {
    seen->types |= 1u << step->pass->kind;
    seen->reasons |= 1u << step->reason;
    channels |= 1u << step->channel;
    gated |= step->gated;
    if (step->pass->kind == PASS_RENDER)
      note_render(seen, step);
  }
  for (uint32_t i = 0; i < plan->graph->resources.count; i++)
    seen->storages |= 1u << plan->resources[i].storage;
  for (uint32_t i = 0; i < plan->barriers.count; i++) {
    seen->layouts |= 1u << plan->barriers.items[i].from_layout;
    seen->stages |= plan->barriers.items[i].from.stages;
  }
  for (uint32_t i = 0; i < plan->batches.count * CHANNEL_COUNT; i++)
    waits_previous |= plan->batches.items[i / CHANNEL_COUNT].waits_previous[i % CHANNEL_COUNT] != PLAN_NONE;
  seen->channel_counts |= 1u << (__builtin_popcount(channels) - 1);
  seen->serial += plan->serial;
  seen->split += max_heap_bytes && plan->summary.transient_bytes > max_heap_bytes;
  seen->aliased += plan->summary.transient_bytes < plan->summary.unaliased_bytes;
  seen->gated += gated;
  seen->waits_previous += waits_previous;
}

/* Whether a frame ends when its batches go, in the plan's order, to queues that each run one at a time. */
static bool drains(const weft_plan *plan, int queues) {
  bool *done = calloc(plan->batches.count, sizeof *done);
  uint32_t left = plan->batches.count;
  for (uint32_t before = 0; done && left && left != before;) {
    bool blocked[CHANNEL_COUNT] = {0};
    before = left;
    for (uint32_t i = 0; i < plan->batches.count; i++) {
      const plan_batch *batch = &plan->batches.items[i];
      bool *stuck = &blocked[batch->channel % queues];
      for (int c = 0; c < CHANNEL_COUNT; c++)
        *stuck |= batch->waits[c] != PLAN_NONE && !done[batch->waits[c]];
      left -= !*stuck && !done[i];
      done[i] |= !*stuck;
    }
  }
  free(done);
  return !left;
}

static bool heaps_fit(const weft_plan *plan, uint64_t max_heap_bytes) {
  for (uint32_t i = 0; i < plan->heaps.count; i++)
    if (!plan->heaps.items[i].bytes || (max_heap_bytes && plan->heaps.items[i].bytes > max_heap_bytes))
      return false;
  return plan->summary.transient_bytes >= plan->summary.peak_live_bytes;
}

static void try_seed(variety *seen, uint64_t seed) {
  uint64_t max_heap_bytes;
  weft_plan *plan = random_plan(seed, &max_heap_bytes);
  bool sound = CHECK(proven(plan)) && CHECK(heaps_fit(plan, max_heap_bytes));
  for (int queues = 1; queues <= CHANNEL_COUNT; queues++)
    sound = sound && CHECK(drains(plan, queues));
  if (!sound || !CHECK(weft_plan_pass_at(plan, plan->graph->passes.count - 1)))
    fprintf(stderr, "  with seed %llu, of %u passes\n", (unsigned long long)seed, plan->graph->passes.count);
  note_variety(seen, plan, max_heap_bytes);
  weft_plan_destroy(plan);
}

int main(int count, char **arguments) {
  variety seen = {0};
  if (count > 1) {
    try_seed(&seen, strtoull(arguments[1], NULL, 10));
    return kit_summary();
  }
  for (uint32_t seed = 1; seed <= rounds(4000) && checks_failed < 20; seed++)
    try_seed(&seen, seed);
  CHECK(seen.types == (2u << PASS_CARRY) - 1);
  CHECK(seen.storages == (2u << STORAGE_HISTORY) - 1);
  CHECK(seen.reasons == (2u << CHOSEN_BY_SERIAL) - 1);
  CHECK(seen.layouts == (2u << LAYOUT_TRANSFER_TO) - 1);
  CHECK(seen.channel_counts == (1u << CHANNEL_COUNT) - 1);
  CHECK(seen.serial > 100 && seen.split > 100 && seen.aliased > 100);
  CHECK(seen.stages == (1u << SYNC_STAGE_COUNT) - 1);
  CHECK(seen.counted > 100 && seen.indexed > 100 && seen.layered > 100);
  CHECK(seen.gated > 100 && seen.waits_previous > 100);
  return kit_summary();
}
