/* Plays one frame on all the devices. Each channel runs its steps in the plan's order, and starts one when
 * those that it depends on have ended, on its own device or on the others that send to it. */
#include "plan/predict/predictor.h"

typedef struct played_step {
  weft_plan_pass *pass; /* NULL until it has been played */
  double end_ms;
  const struct played_step *awaited; /* the last of those that it waited for */
} played_step;

typedef struct played_channel {
  uint32_t next; /* every step of the channel below this has been played */
  const played_step *last;
} played_channel;

typedef struct player {
  weft_prediction *prediction;
  played_step *steps[WEFT_MOST_DEVICES];
  played_channel channels[WEFT_MOST_DEVICES][CHANNEL_COUNT];
} player;

typedef struct step_start {
  double ms;
  const played_step *awaited;
  bool unknown; /* since something that it waits for has not been played yet */
} step_start;

static void wait_for(step_start *start, const played_step *other, double delay_ms) {
  start->unknown |= !other->pass;
  if (other->end_ms + delay_ms > start->ms) {
    start->ms = other->end_ms + delay_ms;
    start->awaited = other;
  }
}

static void wait_for_senders(const player *player, step_start *start, const crossing_ends *ends) {
  for (uint32_t device = 0; device < player->prediction->device_count; device++)
    if (ends->sends[device] != PLAN_NONE)
      wait_for(start, &player->steps[device][ends->sends[device]], HANDOFF_MS);
}

static step_start find_start(const player *player, uint32_t device, uint32_t index) {
  const predicted_device *own = &player->prediction->devices[device];
  const plan_step *steps = own->plan->steps.items;
  const plan_step *step = &steps[index];
  const played_step *last = player->channels[device][step->channel].last;
  step_start start = {.ms = last ? last->end_ms : 0, .awaited = last};
  for (const uint32_t *before = step->after; before < step->after + step->after_count; before++)
    wait_for(&start, &player->steps[device][*before],
             steps[*before].channel == step->channel ? 0 : HANDOFF_MS);
  if (own->passes[index].link && pass_uploads(step->pass))
    wait_for_senders(player, &start, &player->prediction->crossings[own->passes[index].link]);
  return start;
}

/* Goes on until a step has to wait for one that has not been played. Returns how many it played. */
static uint32_t play_channel(player *player, uint32_t device, int channel) {
  const predicted_device *own = &player->prediction->devices[device];
  played_channel *playing = &player->channels[device][channel];
  uint32_t played = 0;
  for (; playing->next < own->plan->steps.count; playing->next++) {
    if (own->plan->steps.items[playing->next].channel != channel)
      continue;
    step_start start = find_start(player, device, playing->next);
    if (start.unknown)
      break;
    weft_plan_pass *pass = &own->passes[playing->next];
    pass->start_ms = start.ms;
    pass->critical = false;
    played_step *step = &player->steps[device][playing->next];
    *step = (played_step){.pass = pass, .end_ms = start.ms + pass->cost_ms, .awaited = start.awaited};
    playing->last = step;
    played++;
  }
  return played;
}

static uint32_t play_round(player *player) {
  uint32_t played = 0;
  for (uint32_t device = 0; device < player->prediction->device_count; device++)
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
      played += play_channel(player, device, channel);
  return played;
}

/* NULL if the frame takes no time. */
static const played_step *last_to_end(const player *player) {
  const played_step *last = NULL;
  for (uint32_t device = 0; device < player->prediction->device_count; device++)
    for (uint32_t i = 0; i < player->prediction->devices[device].plan->steps.count; i++)
      if (player->steps[device][i].end_ms > (last ? last->end_ms : 0))
        last = &player->steps[device][i];
  return last;
}

weft_status predict_starts(weft_prediction *prediction, weft_error *error) {
  player player = {.prediction = prediction};
  uint32_t left = 0;
  for (uint32_t device = 0; device < prediction->device_count; device++) {
    uint32_t count = prediction->devices[device].plan->steps.count;
    player.steps[device] = ARENA_NEW(&prediction->arena, played_step, count);
    if (!player.steps[device])
      return fail_memory(error);
    left += count;
  }
  while (left > 0) {
    uint32_t played = play_round(&player);
    if (played == 0)
      return fail(error, WEFT_DEVICE, NOWHERE,
                  "the devices' plans wait for each other; this is a fault in Weft");
    left -= played;
  }
  const played_step *last = last_to_end(&player);
  prediction->summary.critical_ms = last ? last->end_ms : 0;
  for (const played_step *step = last; step; step = step->awaited)
    step->pass->critical = true;
  return WEFT_OK;
}
