/* Preparing a frame, on the host's thread. */
#include "run/run.h"

#include <stdlib.h>
#include <string.h>

uint32_t weft_run_pending(const weft_run *run) {
  return (uint32_t)(run->submitted - run->retired);
}

bool weft_run_ready(const weft_run *run) {
  return run->latest && !run->failure.code && weft_run_pending(run) < run->desc.frames_in_flight;
}

void weft_run_seek(weft_run *run, int64_t index) {
  run->index = index;
  run->clock.next.time = (double)index / run->desc.fps;
}

void weft_run_set_rate(weft_run *run, weft_rate rate) {
  run->clock.rate = rate;
  if (!run->submitted)
    run->clock.next.delta = run->clock.interval =
        1 / (run->desc.refresh > 0 && rate.fps > 0 ? rate.fps : run->desc.fps);
}

weft_space weft_run_screen_space(const weft_run *run) {
  return run->pacing.screen ? gpu_screen_space(run->pacing.screen) : WEFT_SPACE_SRGB;
}

weft_clock weft_run_clock(const weft_run *run) {
  return run->clock.next;
}

/* Paced, the time goes on by the pacer's interval, and by whatever late frames have lost. */
static void advance_clock(weft_run *run) {
  host_clock *clock = &run->clock;
  if (!run->pacing.pacer) {
    weft_run_seek(run, run->index + 1);
    return;
  }
  run->index++;
  clock->next.delta = clock->interval + clock->slip;
  clock->next.time += clock->next.delta;
  clock->slip = 0;
}

static weft_status expect_graph(const weft_run *run, weft_error *error) {
  if (run->failure.code)
    return error_copy(error, &run->failure);
  return run->latest ? WEFT_OK : fail(error, WEFT_BAD_VALUE, NOWHERE, "the run has no graph; load one first");
}

static weft_status expect_ready(const weft_run *run, weft_error *error) {
  TRY(expect_graph(run, error));
  if (!weft_run_ready(run))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "%u frames are in flight already; take completions until the run is ready",
                weft_run_pending(run));
  return WEFT_OK;
}

weft_status weft_run_set(weft_run *run, weft_variable variable, const double *numbers, uint32_t count,
                         weft_error *error) {
  TRY(expect_graph(run, error));
  return values_set(&run->latest->values, run->latest->graph, variable, numbers, count, error);
}

static weft_status find_step(const edition *edition, weft_pass pass, pass_type type, uint32_t *step,
                             weft_error *error) {
  const weft_graph *graph = edition->graph;
  const graph_pass *found = pass.id - 1 < graph->passes.count ? &graph->passes.items[pass.id - 1] : NULL;
  if (!found || found->type != type || found->file || found->transfer)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "that pass is not %s of the run's graph",
                type == PASS_UPLOAD ? "an upload from the host" : "a download");
  *step = edition->plan->step_of[pass.id - 1];
  if (*step == PLAN_NONE)
    return fail(error, WEFT_BAD_VALUE, found->desc.origin,
                "pass \"%s\" is culled, since no output needs it; use what it uploads, or give it `always`",
                found->desc.name);
  return WEFT_OK;
}

weft_status weft_run_input(weft_run *run, weft_pass upload, weft_plane *plane, weft_error *error) {
  uint32_t step, slot = slot_number(run, run->submitted + 1);
  TRY(expect_ready(run, error));
  TRY(find_step(run->latest, upload, PASS_UPLOAD, &step, error));
  run->latest->slots[slot].given[step] = true;
  *plane = feed_buffer_of(run->latest->feed, step, slot)->plane;
  return WEFT_OK;
}

weft_status weft_run_save(weft_run *run, weft_pass download, const char *path, weft_space space,
                          weft_error *error) {
  uint32_t step;
  TRY(expect_ready(run, error));
  TRY(find_step(run->latest, download, PASS_DOWNLOAD, &step, error));
  feed_buffer *buffer = feed_buffer_of(run->latest->feed, step, slot_number(run, run->submitted + 1));
  buffer->plane.space = space;
  free(buffer->path);
  buffer->path = strdup(path);
  return buffer->path ? WEFT_OK : fail_memory(error);
}

weft_status weft_run_output(weft_run *run, weft_pass download, weft_plane *plane, weft_error *error) {
  const frame *shown = &run->shown;
  uint32_t step;
  if (run->failure.code)
    return error_copy(error, &run->failure);
  if (!shown->edition || run->submitted >= shown->serial + run->desc.frames_in_flight)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "no finished frame is at hand; wait for one first");
  TRY(find_step(shown->edition, download, PASS_DOWNLOAD, &step, error));
  if (shown->slot->skipped[step])
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "the last finished frame skipped its outputs; run one that has them");
  *plane = feed_buffer_of(shown->edition->feed, step, slot_number(run, shown->serial))->plane;
  return WEFT_OK;
}

static void set_values(weft_run *run, const frame *frame) {
  edition *edition = frame->edition;
  frame_slot *slot = frame->slot;
  frame_values values = {edition->graph,
                         edition->values.variables,
                         frame->first ? edition->kept.fresh : NULL,
                         frame->index,
                         run->clock.next,
                         frame->desc.mouse,
                         frame->desc.headroom > 0 ? frame->desc.headroom : 1};
  if (slot->uniforms)
    values_write(&edition->values, &values, slot->loads != edition->loads, gpu_staging_data(slot->uniforms));
  slot->loads = edition->loads;
  for (uint32_t i = 0; edition->has_overlays && i < edition->plan->steps.count; i++)
    slot->skipped[i] = frame->desc.hold && !edition->plan->steps.items[i].pass->desc.overlay;
  if (!frame->desc.hold)
    once_decide(&edition->once,
                &(once_frame){&values, edition->feed, frame->serial, slot->given, slot->skipped});
}

/* Under the lock, since a worker may end at once. */
static void start_transfer(weft_run *run, frame *frame, uint32_t step) {
  feed_buffer *buffer = feed_buffer_of(frame->edition->feed, step, slot_number(run, frame->serial));
  const graph_pass *pass = buffer->pass;
  bool held = frame->desc.hold && !pass->desc.overlay, *skipped = &frame->slot->skipped[step];
  frame->slot->given[step] = false;
  if (!held && pass->type == PASS_DOWNLOAD && !pass->transfer && (buffer->path || !pass->desc.notify))
    *skipped = frame->desc.skip_outputs && !buffer->path;
  buffer->serial = held || *skipped ? 0 : frame->serial;
  if (buffer->serial)
    feed_begin(buffer, frame->index, run->settled);
}

static void hand_over(weft_run *run, const frame *prepared) {
  const edition *edition = prepared->edition;
  uv_mutex_lock(&run->lock);
  frame *frame = frame_at(run, prepared->serial);
  *frame = *prepared;
  run->channels[CHANNEL_RENDER].planned += frame->first;
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    frame->base[c] = run->channels[c].planned;
    run->channels[c].planned = frame_end(frame, c);
  }
  for (uint32_t i = 0; i < edition->transfers.count; i++)
    start_transfer(run, frame, edition->transfers.items[i]);
  note_progress(run);
  frame->cpu_seconds = run->progress_at - frame->submitted_at;
  frame->host_seconds = run->submitted ? run->progress_at - run->clock.busy_since : 0;
  run->clock.busy_since = run->progress_at;
  run->submitted++;
  settle_frames(run);
  uv_mutex_unlock(&run->lock);
  uv_sem_post(&run->has_work);
}

static weft_status find_screen(const weft_run *run, frame *frame, weft_error *error) {
  const edition *edition = frame->edition;
  uint32_t index = frame->desc.screen.id - 1;
  if (!run->pacing.screen || !frame->desc.screen.id)
    return WEFT_OK;
  if (index >= edition->graph->resources.count || edition->plan->resources[index].storage != STORAGE_KEPT ||
      weft_format_describe(edition->graph->resources.items[index].format)->channels != 4 ||
      edition->graph->resources.items[index].is_buffer ||
      format_scalar(edition->graph->resources.items[index].format) != SCALAR_FLOAT ||
      edition->graph->resources.items[index].samples > 1)
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "a frame's screen must be a kept colour image that its graph writes");
  frame->screen = kept_copy(&edition->kept, edition->graph->resources.items[index].name, 0, false);
  return WEFT_OK;
}

weft_status weft_run_submit(weft_run *run, const weft_frame_desc *desc, weft_error *error) {
  TRY(expect_ready(run, error));
  edition *edition = run->latest;
  frame_slot *slot = &edition->slots[slot_number(run, run->submitted + 1)];
  frame frame = {.edition = edition,
                 .slot = slot,
                 .commands = slot->commands[edition->kept.swaps ? edition->frames % 2 : 0],
                 .serial = run->submitted + 1,
                 .index = run->index,
                 .desc = desc ? *desc : (weft_frame_desc){0},
                 .rate = run->clock.rate,
                 .first = !edition->frames,
                 .submitted_at = clock_seconds()};
  TRY(find_screen(run, &frame, error));
  edition_retain(edition);
  frame.desc.hold &= slot->held && !frame.first;
  frame.commands = frame.desc.hold ? slot->held : frame.commands;
  edition->frames += !frame.desc.hold;
  if (frame.first) {
    edition_release(run, run->running);
    run->running = edition_retain(edition);
  }
  for (uint32_t i = 0; i < edition->notifying.count; i++)
    slot->reported[edition->notifying.items[i]] = false;
  if (slot->timer)
    gpu_timer_reset(slot->timer);
  set_values(run, &frame);
  frame.released_at = frame.submitted_at;
  hand_over(run, &frame);
  trace_work(run->desc.trace, "frame", "prepare", frame.submitted_at, frame.index);
  if (desc && desc->hold)
    run->clock.slip = 0;
  else
    advance_clock(run);
  return WEFT_OK;
}
