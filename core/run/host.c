/* What the host does to the next frame, and reads of the last. */
#include "run/run.h"

#include <stdlib.h>
#include <string.h>

uint32_t weft_run_pending(const weft_run *run) {
  return (uint32_t)(run->submitted - run->retired);
}

static uint32_t most_pending(const weft_run *run) {
  return run->desc.frames_in_flight * (run->in_turn ? run->count : 1);
}

bool weft_run_ready(const weft_run *run) {
  return (*run->runners)->latest && !run->failure.code && weft_run_pending(run) < most_pending(run);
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
  const gpu_screen *screen = (*run->runners)->pacing.screen;
  return screen ? gpu_screen_space(screen) : WEFT_SPACE_SRGB;
}

weft_clock weft_run_clock(const weft_run *run) {
  return run->clock.next;
}

/* Paced, the time goes on by the pacer's interval, and by whatever late frames have lost. */
static void advance_clock(weft_run *run) {
  host_clock *clock = &run->clock;
  if (!(*run->runners)->pacing.pacer) {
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
  return (*run->runners)->latest
             ? WEFT_OK
             : fail(error, WEFT_BAD_VALUE, NOWHERE, "the run has no graph; load one first");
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
  FOR_EACH_RUNNER(each, run)
    TRY(values_set(&each->latest->values, each->latest->graph, variable, numbers, count, error));
  return WEFT_OK;
}

/* Finds the runner that has a pass in the run's frame `number`, and its step there. */
static weft_status find_step(const weft_run *run, uint64_t number, weft_pass pass, pass_type type,
                             runner **owner, uint32_t *step, weft_error *error) {
  const graph_pass *found = NULL;
  FOR_EACH_RUNNER(each, run) {
    const edition *edition = number > run->retired ? each->latest : each->shown.edition;
    if (!runner_works_on(each, number) || pass.id - 1 >= graph_whole(edition->graph)->passes.count)
      continue;
    found = &graph_whole(edition->graph)->passes.items[pass.id - 1];
    if (found->type != type || found->file || found->transfer)
      break;
    uint32_t index = edition->graph->share.whole ? edition->graph->share.places[pass.id - 1] : pass.id - 1;
    *owner = each;
    if (index != PLAN_NONE && (*step = edition->plan->step_of[index]) != PLAN_NONE)
      return WEFT_OK;
  }
  if (!found || found->type != type || found->file || found->transfer)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "that pass is not %s of the run's graph",
                type == PASS_UPLOAD ? "an upload from the host" : "a download");
  return fail(error, WEFT_BAD_VALUE, found->desc.origin,
              "pass \"%s\" is culled, since no output needs it; use what it uploads, or give it `always`",
              found->desc.name);
}

static weft_status find_next(weft_run *run, weft_pass pass, pass_type type, feed_buffer **buffer,
                             weft_error *error) {
  runner *owner;
  uint32_t step;
  TRY(expect_ready(run, error));
  TRY(find_step(run, run->submitted + 1, pass, type, &owner, &step, error));
  uint32_t slot = slot_number(owner, owner->submitted + 1);
  owner->latest->slots[slot].given[step] = type == PASS_UPLOAD;
  *buffer = feed_buffer_of(owner->latest->feed, step, slot);
  return WEFT_OK;
}

weft_status weft_run_input(weft_run *run, weft_pass upload, weft_plane *plane, weft_error *error) {
  feed_buffer *buffer;
  TRY(find_next(run, upload, PASS_UPLOAD, &buffer, error));
  *plane = buffer->plane;
  return WEFT_OK;
}

weft_status weft_run_save(weft_run *run, weft_pass download, const char *path, weft_space space,
                          weft_error *error) {
  feed_buffer *buffer;
  TRY(find_next(run, download, PASS_DOWNLOAD, &buffer, error));
  buffer->plane.space = space;
  free(buffer->path);
  buffer->path = strdup(path);
  return buffer->path ? WEFT_OK : fail_memory(error);
}

weft_status weft_run_output(weft_run *run, weft_pass download, weft_plane *plane, weft_error *error) {
  runner *owner;
  uint32_t step;
  if (run->failure.code)
    return error_copy(error, &run->failure);
  if (!run->retired || weft_run_pending(run) >= most_pending(run))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "no finished frame is at hand; wait for one first");
  TRY(find_step(run, run->retired, download, PASS_DOWNLOAD, &owner, &step, error));
  if (owner->shown.slot->skipped[step])
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "the last finished frame skipped its outputs; run one that has them");
  *plane = feed_buffer_of(owner->shown.edition->feed, step, slot_number(owner, owner->shown.serial))->plane;
  return WEFT_OK;
}

static weft_status find_screen(const runner *run, weft_resource image, gpu_resource **screen,
                               weft_error *error) {
  const edition *edition = run->latest;
  const graph_resource *declared =
      image.id - 1 < edition->graph->resources.count ? &edition->graph->resources.items[image.id - 1] : NULL;
  if (!run->pacing.screen || !image.id)
    return WEFT_OK;
  if (!declared || edition->plan->resources[image.id - 1].storage != STORAGE_KEPT || declared->is_buffer ||
      weft_format_describe(declared->format)->channels != 4 ||
      format_scalar(declared->format) != SCALAR_FLOAT || declared->samples > 1)
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "a frame's screen must be a kept colour image that its graph writes");
  *screen = kept_copy(&edition->kept, declared->name, 0, false);
  return WEFT_OK;
}

weft_status weft_run_submit(weft_run *run, const weft_frame_desc *desc, weft_error *error) {
  weft_frame_desc asked = desc ? *desc : (weft_frame_desc){0};
  gpu_resource *screen = NULL;
  TRY(expect_ready(run, error));
  TRY(find_screen(*run->runners, asked.screen, &screen, error));
  FOR_EACH_RUNNER(each, run)
    if (runner_works_on(each, run->submitted + 1))
      runner_submit(each, &asked, each->place ? NULL : screen);
  run->submitted++;
  run->clock.busy_since = clock_seconds();
  if (asked.hold)
    run->clock.slip = 0;
  else
    advance_clock(run);
  return WEFT_OK;
}
