/* What each step costs on its own device, and which part of the device it keeps busy. */
#include "plan/predict/predictor.h"

#include <math.h>

/* Fixed tiles are dealt evenly. From a queue each device takes them as fast as it can shade them. */
static double tile_pace(const weft_prediction *prediction, uint32_t device) {
  const weft_device_rates *rates = &prediction->devices[device].rates;
  return prediction->split == WEFT_SPLIT_QUEUE ? rates->speed * rates->memory_gbs : 1;
}

static double tile_share(const weft_prediction *prediction, uint32_t device) {
  double total = 0;
  for (uint32_t i = 0; i < prediction->device_count; i++)
    total += tile_pace(prediction, i);
  return tile_pace(prediction, device) / total;
}

/* The rate of the slowest peer link that a crossing needs. It is 0 if one is missing, since the whole
 * crossing then goes through the host. */
static double peer_rate(const weft_prediction *prediction, const crossing_ends *ends) {
  double slowest = INFINITY;
  for (uint32_t from = 0; from < prediction->device_count; from++)
    for (uint32_t to = 0; to < prediction->device_count; to++)
      if (from != to && ends->sends[from] != PLAN_NONE && ends->receives[to] != PLAN_NONE)
        slowest = MIN(slowest, prediction->devices[from].rates.peer_gbs[to]);
  return isfinite(slowest) ? slowest : 0;
}

typedef struct step_price {
  device_part part;
  double ms;
  double bus_ms;
} step_price;

static step_price price_transfer(const weft_prediction *prediction, uint32_t device, uint32_t step) {
  const predicted_device *own = &prediction->devices[device];
  const graph_pass *pass = own->plan->steps.items[step].pass;
  bool uploads = pass_uploads(pass);
  double bytes = (double)own->passes[step].bytes;
  if (pass->section)
    bytes *= tile_share(prediction, device);

  uint32_t crossing = own->passes[step].link;
  double peer_gbs = crossing ? peer_rate(prediction, &prediction->crossings[crossing]) : 0;
  /* Over a peer link the receiver pulls the data, and the sender only copies it within its own memory. */
  if (peer_gbs > 0)
    return (step_price){.part = PART_PEER_LINK,
                        .ms = cost_of_bytes(bytes, uploads ? peer_gbs : own->rates.memory_gbs)};
  return (step_price){.part = uploads ? PART_UPLOAD : PART_DOWNLOAD,
                      .ms = cost_of_bytes(bytes, uploads ? own->rates.upload_gbs : own->rates.download_gbs),
                      .bus_ms = own->rates.duplex_gbs > 0 ? cost_of_bytes(bytes, own->rates.duplex_gbs) : 0};
}

static double deal_ms(const weft_prediction *prediction, uint32_t device, const graph_section *section) {
  const predicted_device *own = &prediction->devices[device];
  double ms = 0;
  for (uint32_t i = 0; i < section->members.count; i++) {
    uint32_t step = own->plan->step_of[section->members.items[i].pass];
    if (step != PLAN_NONE)
      ms += cost_on_device(&own->plan->steps.items[step], &own->rates);
  }
  return ms * tile_share(prediction, device);
}

/* The members of a section record nothing: its deal does their work, on the device's own tiles. */
static step_price price_work(const weft_prediction *prediction, uint32_t device, const plan_step *step) {
  step_price price = {.part = PART_SHADERS};
  if (!step->pass->section)
    price.ms = cost_on_device(step, &prediction->devices[device].rates);
  else if (!pass_has_shader(step->pass))
    price.ms = deal_ms(prediction, device, step->pass->section);
  return price;
}

static void price_steps(weft_prediction *prediction, uint32_t device) {
  predicted_device *own = &prediction->devices[device];
  for (uint32_t i = 0; i < own->plan->steps.count; i++) {
    const plan_step *step = &own->plan->steps.items[i];
    weft_plan_pass *pass = &own->passes[i];
    if (pass->once) {
      pass->cost_ms = 0;
      continue;
    }
    step_price price =
        pass->bytes ? price_transfer(prediction, device, i) : price_work(prediction, device, step);
    pass->cost_ms = price.ms + (step->measured ? 0 : LAUNCH_MS);
    own->busy_ms[price.part] += pass->cost_ms;
    own->busy_ms[PART_BUS] += price.bus_ms;
  }
}

/* An image has one copy, so the pass that writes it and its download take turns. This is the longest such
 * turn; each download also waits for those before it. */
static double download_turn_ms(const predicted_device *device) {
  double longest_ms = 0;
  double downloads_ms = 0;
  for (uint32_t i = 0; i < device->plan->steps.count; i++) {
    const plan_step *step = &device->plan->steps.items[i];
    if (!device->passes[i].bytes || !pass_downloads(step->pass))
      continue;
    downloads_ms += device->passes[i].cost_ms;
    for (uint32_t j = 0; j < step->after_count; j++)
      longest_ms = MAX(longest_ms, downloads_ms + device->passes[step->after[j]].cost_ms + HANDOFF_MS);
  }
  return longest_ms;
}

/* The turn is put down to whichever of the two takes more of it. */
static void charge_download_turn(predicted_device *device) {
  if (device->busy_ms[PART_DOWNLOAD] == 0)
    return;
  double turn_ms = download_turn_ms(device);
  device_part part = turn_ms > 2 * device->busy_ms[PART_DOWNLOAD] ? PART_SHADERS : PART_DOWNLOAD;
  device->busy_ms[part] = MAX(device->busy_ms[part], turn_ms);
}

void predict_costs(weft_prediction *prediction) {
  bool runs_whole_frames = prediction->split == WEFT_SPLIT_AUTO || prediction->split == WEFT_SPLIT_FRAMES;
  for (uint32_t device = 0; device < prediction->device_count; device++) {
    price_steps(prediction, device);
    if (runs_whole_frames)
      charge_download_turn(&prediction->devices[device]);
  }
}
