/* Playing a plan's frames, batch by batch. */
#include "plan/check/proof.h"
#include "plan/split/split.h"

#include <string.h>

/* What a batch's signal tells a waiter: up to what time each channel's work is done. */
typedef struct signal_times {
  uint32_t times[CHANNEL_COUNT];
} signal_times;

typedef struct player {
  proof proof;
  signal_times *signals[2]; /* by frame parity, for each batch */
  horizon *sources;         /* for the barriers of one group */
} player;

static weft_status play_barriers(player *player, const plan_group *group) {
  proof *proof = &player->proof;
  timeline *line = &proof->lines[proof->channel];
  const plan_barrier *barriers = proof->plan->barriers.items;
  for (uint32_t i = 0; i < group->barrier_count; i++)
    player->sources[i] = timeline_source(line, &barriers[group->first_barrier + i]);
  for (uint32_t i = 0; i < group->barrier_count; i++) {
    const plan_barrier *barrier = &barriers[group->first_barrier + i];
    timeline_extend(line, barrier, &player->sources[i]);
    if (barrier->resource == PLAN_NONE)
      continue;
    TRY(hazards_play_barrier(proof, barrier, &player->sources[i], group));
    contents_play_barrier(proof, barrier);
  }
  return WEFT_OK;
}

static weft_status play_group(player *player, const plan_group *group) {
  proof *proof = &player->proof;
  timeline *line = &proof->lines[proof->channel];
  line->now++;
  TRY(play_barriers(player, group));
  line->now++;
  for (uint32_t step = group->first_step; step < group->first_step + group->step_count; step++) {
    TRY(waits_check_events(proof, &proof->plan->steps.items[step]));
    TRY(hazards_play_step(proof, step));
    TRY(contents_play_step(proof, &proof->plan->steps.items[step]));
    proof->times[proof->frame % 2][step] = line->now;
  }
  return WEFT_OK;
}

static void hear(timeline *line, const signal_times *signals, uint32_t batch) {
  for (int channel = 0; batch != PLAN_NONE && channel < CHANNEL_COUNT; channel++)
    line->heard[channel] = MAX(line->heard[channel], signals[batch].times[channel]);
}

static weft_status play_batch(player *player, uint32_t index) {
  proof *proof = &player->proof;
  const plan_batch *batch = &proof->plan->batches.items[index];
  const plan_group *groups = proof->plan->groups.items;
  timeline *line = &proof->lines[batch->channel];
  signal_times *signals = player->signals[proof->frame % 2];
  proof->channel = batch->channel;
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
    hear(line, signals, batch->waits[channel]);
    hear(line, player->signals[(proof->frame + 1) % 2], batch->waits_previous[channel]);
  }
  for (uint32_t group = batch->first_group; group != PLAN_NONE; group = groups[group].next)
    TRY(play_group(player, &groups[group]));
  memcpy(signals[index].times, line->heard, sizeof line->heard);
  signals[index].times[batch->channel] = line->now;
  return WEFT_OK;
}

static weft_status number_parts(proof *proof) {
  uint32_t count = proof->graph->resources.count;
  size_t *first = proof->first_part = ARENA_NEW(&proof->arena, size_t, count + 1);
  if (!first)
    return fail_memory(proof->error);
  for (uint32_t i = 0; i < count; i++)
    first[i + 1] = first[i] + (size_t)part_count(&proof->graph->resources.items[i]) *
                                  (proof->plan->resources[i].storage == STORAGE_HISTORY ? 2 : 1);
  proof->parts = ARENA_NEW(&proof->arena, part_state, first[count]);
  return proof->parts ? WEFT_OK : fail_memory(proof->error);
}

static weft_status prepare(player *player) {
  proof *proof = &player->proof;
  const weft_plan *plan = proof->plan;
  uint32_t most_barriers = 0;
  for (uint32_t i = 0; i < plan->groups.count; i++)
    most_barriers = MAX(most_barriers, plan->groups.items[i].barrier_count);
  player->sources = ARENA_NEW(&proof->arena, horizon, most_barriers);
  for (int parity = 0; parity < 2; parity++) {
    player->signals[parity] = ARENA_NEW(&proof->arena, signal_times, plan->batches.count);
    proof->times[parity] = ARENA_NEW(&proof->arena, uint32_t, plan->steps.count);
  }
  if (proof->arena.failed)
    return fail_memory(proof->error);
  TRY(number_parts(proof));
  TRY(tenancy_start(proof));
  return contents_start(proof);
}

static weft_status prove(player *player) {
  proof *proof = &player->proof;
  TRY(shape_check(proof));
  TRY(waits_order_batches(proof));
  TRY(prepare(player));
  for (; proof->frame < PROOF_FRAMES; proof->frame++) {
    memset(proof->times[proof->frame % 2], 0, proof->plan->steps.count * sizeof(uint32_t));
    contents_begin_frame(proof);
    for (uint32_t i = 0; i < proof->plan->batches.count; i++)
      TRY(play_batch(player, proof->order[i]));
    TRY(contents_end_frame(proof));
  }
  return WEFT_OK;
}

weft_status weft_plan_check(const weft_plan *plan, weft_error *error) {
  player player = {.proof = {.plan = plan, .graph = plan->graph, .error = error}};
  weft_status status = prove(&player);
  arena_free(&player.proof.arena);
  weft_plan_desc desc = plan->graph->share.desc;
  weft_graph *shares[WEFT_MOST_DEVICES];
  if (status || !plan->graph->share.whole)
    return status;
  TRY(split_graph(plan->graph->share.whole, &desc, shares, error));
  status = split_check(shares, desc.device_count, error);
  split_release(shares, desc.device_count);
  return status;
}
