/* Predicting, from first step to last. */
#include "plan/predict/predictor.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_FRAMES_IN_FLIGHT = 3 };

static const char *const PART_NAMES[PART_COUNT] = {
    [PART_BUS] = "bus",         [PART_DOWNLOAD] = "download", [PART_PEER_LINK] = "peer link",
    [PART_SHADERS] = "shaders", [PART_UPLOAD] = "upload",
};

static weft_status settle_rate(double *rate, double usual, const char *name, uint32_t device,
                               weft_error *error) {
  if (*rate == 0)
    *rate = usual;
  else if (!(*rate >= WEFT_LEAST_RATE && *rate <= WEFT_MOST_RATE))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "the %s of device %u is %g; it must be 0, or from %g to %g",
                name, device, *rate, WEFT_LEAST_RATE, WEFT_MOST_RATE);
  return WEFT_OK;
}

static weft_status settle_rates(weft_device_rates *rates, uint32_t device, weft_error *error) {
  TRY(settle_rate(&rates->memory_gbs, USUAL_DEVICE.memory_gbs, "memory_gbs", device, error));
  TRY(settle_rate(&rates->upload_gbs, USUAL_DEVICE.upload_gbs, "upload_gbs", device, error));
  TRY(settle_rate(&rates->download_gbs, USUAL_DEVICE.download_gbs, "download_gbs", device, error));
  TRY(settle_rate(&rates->duplex_gbs, USUAL_DEVICE.duplex_gbs, "duplex_gbs", device, error));
  TRY(settle_rate(&rates->speed, USUAL_DEVICE.speed, "speed", device, error));
  for (uint32_t peer = 0; peer < WEFT_MOST_DEVICES; peer++)
    TRY(settle_rate(&rates->peer_gbs[peer], 0, "peer_gbs", device, error));
  return WEFT_OK;
}

/* Too many devices are refused as the first is planned, before the prediction could run out of room. */
static weft_status add_device(weft_prediction *prediction, weft_graph *graph,
                              const weft_prediction_desc *desc, weft_error *error) {
  weft_plan_desc share = desc->plan;
  share.device = prediction->device_count;
  predicted_device *device = &prediction->devices[share.device];
  TRY(weft_plan_create(graph, &share, &device->plan, error));
  prediction->device_count++;
  prediction->split = device->plan->summary.split;
  device->passes = plan_described_steps(device->plan);
  if (!device->passes)
    return fail_memory(error);
  if (desc->devices)
    device->rates = desc->devices[share.device];
  return settle_rates(&device->rates, share.device, error);
}

static uint32_t last_crossing(const weft_prediction *prediction) {
  uint32_t last = 0;
  for (uint32_t device = 0; device < prediction->device_count; device++)
    for (uint32_t i = 0; i < prediction->devices[device].plan->steps.count; i++)
      last = MAX(last, prediction->devices[device].passes[i].link);
  return last;
}

/* The ends come from the plans and not from the splitter, since a receive that nothing reads is culled. */
static weft_status find_crossings(weft_prediction *prediction, weft_error *error) {
  size_t count = (size_t)last_crossing(prediction) + 1;
  prediction->crossings = ARENA_NEW(&prediction->arena, crossing_ends, count);
  if (!prediction->crossings)
    return fail_memory(error);
  memset(prediction->crossings, 0xff, count * sizeof(crossing_ends)); /* PLAN_NONE */
  for (uint32_t device = 0; device < prediction->device_count; device++) {
    const predicted_device *own = &prediction->devices[device];
    for (uint32_t i = 0; i < own->plan->steps.count; i++) {
      if (!own->passes[i].link)
        continue;
      crossing_ends *ends = &prediction->crossings[own->passes[i].link];
      uint32_t *steps = pass_uploads(own->plan->steps.items[i].pass) ? ends->receives : ends->sends;
      steps[device] = i;
    }
  }
  return WEFT_OK;
}

/* State that goes round the devices must arrive before the next frame can start. */
static uint32_t overlapping_frames(const weft_prediction *prediction, const weft_prediction_desc *desc) {
  bool stateful = false;
  for (uint32_t device = 0; device < prediction->device_count; device++)
    stateful |= prediction->devices[device].plan->summary.stateful;
  if (desc->plan.serial || (stateful && prediction->device_count > 1))
    return 1;
  return desc->frames_in_flight ? desc->frames_in_flight : USUAL_FRAMES_IN_FLIGHT;
}

static void add_load(weft_prediction *prediction, weft_device_load load) {
  weft_prediction_summary *summary = &prediction->summary;
  weft_device_load *added = &prediction->loads[summary->load_count++];
  *added = load;
  if (load.ms > summary->frame_ms) {
    summary->frame_ms = load.ms;
    summary->bottleneck = added;
  }
}

static void find_bottleneck(weft_prediction *prediction, const weft_prediction_desc *desc) {
  weft_prediction_summary *summary = &prediction->summary;
  uint32_t turns = prediction->split == WEFT_SPLIT_FRAMES ? prediction->device_count : 1;
  summary->frame_ms = summary->critical_ms / overlapping_frames(prediction, desc) / turns;
  summary->loads = prediction->loads;
  for (uint32_t device = 0; device < prediction->device_count; device++)
    for (int part = 0; part < PART_COUNT; part++) {
      double ms = prediction->devices[device].busy_ms[part] / turns;
      if (ms > 0)
        add_load(prediction, (weft_device_load){.device = device, .part = PART_NAMES[part], .ms = ms});
    }
}

static weft_status predict(weft_prediction *prediction, weft_graph *graph, const weft_prediction_desc *desc,
                           weft_error *error) {
  while (prediction->device_count < MAX(desc->plan.device_count, 1))
    TRY(add_device(prediction, graph, desc, error));
  TRY(find_crossings(prediction, error));
  predict_costs(prediction);
  TRY(predict_starts(prediction, error));
  find_bottleneck(prediction, desc);
  return WEFT_OK;
}

weft_status weft_prediction_create(weft_graph *graph, const weft_prediction_desc *desc,
                                   weft_prediction **prediction, weft_error *error) {
  *prediction = NULL;
  weft_prediction *made = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  weft_status status = predict(made, graph, desc ? desc : &(weft_prediction_desc){0}, error);
  if (status == WEFT_OK)
    *prediction = made;
  else
    weft_prediction_destroy(made);
  return status;
}

void weft_prediction_destroy(weft_prediction *prediction) {
  if (!prediction)
    return;
  for (uint32_t device = 0; device < prediction->device_count; device++)
    weft_plan_destroy(prediction->devices[device].plan);
  arena_free(&prediction->arena);
  free(prediction);
}

const weft_prediction_summary *weft_prediction_summarize(const weft_prediction *prediction) {
  return &prediction->summary;
}

weft_plan *weft_prediction_plan_at(weft_prediction *prediction, uint32_t device) {
  return device < prediction->device_count ? prediction->devices[device].plan : NULL;
}
