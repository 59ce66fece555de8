#include "run/settings.h"

#include "base/error.h"
#include "feed/slots.h"

enum { USUAL_FRAMES_IN_FLIGHT = 3, USUAL_FPS = 60, USUAL_TIMEOUT_SECONDS = 30 };

static weft_status list_devices(weft_device *device, const weft_run_desc *desc, weft_device **devices,
                                weft_error *error) {
  if (desc->other_count >= WEFT_MOST_DEVICES)
    return fail(error, WEFT_LIMIT, NOWHERE, "%u devices are too many; the limit is %d", desc->other_count + 1,
                WEFT_MOST_DEVICES);
  devices[0] = device;
  for (uint32_t place = 1; place <= desc->other_count; place++) {
    devices[place] = desc->others[place - 1];
    for (uint32_t earlier = 0; earlier < place; earlier++)
      if (!devices[place] || devices[place] == devices[earlier])
        return fail(error, WEFT_BAD_VALUE, NOWHERE,
                    "each device of a run must be another; create one twice to use it twice");
  }
  return WEFT_OK;
}

static weft_status check(const weft_run_desc *desc, weft_error *error) {
  if (desc->other_count && desc->refresh > 0 && desc->plan.split == WEFT_SPLIT_FRAMES)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                "paced frames run one at a time, so devices cannot take them in turn; split by \"tiles\" or "
                "\"queue\"");
  if (desc->frames_in_flight > MOST_SLOTS)
    return fail(error, WEFT_LIMIT, NOWHERE, "%u frames in flight are too many; the limit is %d",
                desc->frames_in_flight, MOST_SLOTS);
  if ((unsigned)desc->decoder > WEFT_DECODER_SOFTWARE)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "a run's decoder must be one of weft_decoder");
  if (!(desc->fps >= 0 && desc->timeout >= 0))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "a run's fps and timeout cannot be negative");
  return WEFT_OK;
}

static const weft_pass_time *copy_times(arena *arena, const weft_plan_desc *desc) {
  weft_pass_time *times = arena_copy(arena, desc->times, desc->time_count, sizeof *times);
  for (uint32_t i = 0; times && i < desc->time_count; i++)
    times[i].name = arena_text(arena, times[i].name);
  return times;
}

static void fill_defaults(weft_run_desc *settings) {
  if (settings->plan.serial)
    settings->frames_in_flight = 1;
  if (!settings->frames_in_flight)
    settings->frames_in_flight = USUAL_FRAMES_IN_FLIGHT;
  if (settings->fps == 0)
    settings->fps = USUAL_FPS;
  if (settings->timeout == 0)
    settings->timeout = USUAL_TIMEOUT_SECONDS;
}

weft_status settings_take(weft_device *device, const weft_run_desc *desc, arena *arena,
                          weft_run_desc *settings, weft_device *devices[WEFT_MOST_DEVICES],
                          weft_error *error) {
  TRY(list_devices(device, desc, devices, error));
  TRY(check(desc, error));
  *settings = *desc;
  settings->others = NULL;
  settings->plan.times = copy_times(arena, &desc->plan);
  settings->plan.device_count = desc->other_count + 1;
  fill_defaults(settings);
  return arena->failed ? fail_memory(error) : WEFT_OK;
}
