/* Starting and ending a run. */
#include "run/run.h"

#include <stdlib.h>

static weft_status take_desc(weft_run *run, const weft_run_desc *desc, weft_error *error) {
  if (desc->frames_in_flight > MOST_FRAMES_IN_FLIGHT)
    return fail(error, WEFT_LIMIT, NOWHERE, "%u frames in flight are too many; the limit is %d",
                desc->frames_in_flight, MOST_FRAMES_IN_FLIGHT);
  if (!(desc->fps >= 0 && desc->timeout >= 0))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "a run's fps and timeout cannot be negative");
  weft_pass_time *times = arena_copy(&run->arena, desc->plan.times, desc->plan.time_count, sizeof *times);
  for (uint32_t i = 0; times && i < desc->plan.time_count; i++)
    times[i].name = arena_text(&run->arena, times[i].name);
  run->desc = *desc;
  run->desc.plan.times = times;
  run->desc.plan.device_count = desc->other_count + 1;
  run->desc.others = NULL;
  run->desc.frames_in_flight = desc->plan.serial ? 1 : desc->frames_in_flight ? desc->frames_in_flight : 3;
  run->desc.fps = desc->fps > 0 ? desc->fps : 60;
  run->desc.timeout = desc->timeout > 0 ? desc->timeout : 30;
  weft_run_set_rate(run, (weft_rate){.fps = run->desc.fps});
  return run->arena.failed ? fail_memory(error) : WEFT_OK;
}

static weft_status start_loop(weft_run *run, weft_error *error) {
  int result = uv_loop_init(&run->loop);
  if (result == 0 && (result = uv_async_init(&run->loop, &run->news, NULL)) != 0)
    uv_loop_close(&run->loop);
  if (result != 0)
    return fail(error, WEFT_IO, NOWHERE, "cannot start the completion loop: %s", uv_strerror(result));
  uv_timer_init(&run->loop, &run->alarm);
  run->has_loop = true;
  return WEFT_OK;
}

static weft_status check_devices(weft_device *device, const weft_run_desc *desc, weft_error *error) {
  if (desc->other_count >= WEFT_MOST_DEVICES)
    return fail(error, WEFT_LIMIT, NOWHERE, "%u devices are too many; the limit is %d", desc->other_count + 1,
                WEFT_MOST_DEVICES);
  for (uint32_t i = 0; i < desc->other_count; i++)
    for (uint32_t j = 0; j <= i; j++)
      if (!desc->others[i] || desc->others[i] == (j ? desc->others[j - 1] : device))
        return fail(error, WEFT_BAD_VALUE, NOWHERE,
                    "each device of a run must be another; create one twice to use it twice");
  if (desc->other_count && desc->refresh > 0 && desc->plan.split == WEFT_SPLIT_FRAMES)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                "paced frames run one at a time, so devices cannot take them in turn; split by \"tiles\" or "
                "\"queue\"");
  return WEFT_OK;
}

static weft_status start(weft_run *run, weft_device *device, const weft_run_desc *desc, weft_error *error) {
  TRY(check_devices(device, desc, error));
  TRY(take_desc(run, desc, error));
  TRY(start_loop(run, error));
  trace_thread(desc->trace, "host");
  for (uint32_t i = 0; i <= desc->other_count; i++)
    TRY(runner_create(run, i ? desc->others[i - 1] : device, error));
  return WEFT_OK;
}

weft_status weft_run_create(weft_device *device, const weft_run_desc *desc, weft_run **run,
                            weft_error *error) {
  if (!(*run = calloc(1, sizeof **run)))
    return fail_memory(error);
  uv_mutex_init(&(*run)->lock);
  weft_status status = start(*run, device, desc ? desc : &(weft_run_desc){0}, error);
  if (status != WEFT_OK) {
    weft_run_destroy(*run);
    *run = NULL;
  }
  return status;
}

void weft_run_destroy(weft_run *run) {
  if (!run)
    return;
  FOR_EACH_RUNNER(each, run)
    each->closing = true;
  FOR_EACH_RUNNER(each, run)
    runner_stop(each);
  events_close(run);
  /* The first goes last, since its shelf has what they share. */
  for (uint32_t i = run->count; i-- > 0;)
    runner_release(run->runners[i]);
  FOR_EACH_RUNNER(each, run)
    runner_free(each);
  if (run->has_loop) {
    uv_close((uv_handle_t *)&run->news, NULL);
    uv_close((uv_handle_t *)&run->alarm, NULL);
    uv_run(&run->loop, UV_RUN_DEFAULT);
    uv_loop_close(&run->loop);
  }
  uv_mutex_destroy(&run->lock);
  arena_free(&run->arena);
  free(run);
}
