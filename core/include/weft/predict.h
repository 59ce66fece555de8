/* Predicting how long a frame takes on described devices, and what holds it up. Nothing here touches a GPU.
 */
#ifndef WEFT_PREDICT_H
#define WEFT_PREDICT_H

#include "plan.h"

typedef struct weft_prediction weft_prediction;

/* Each rate is zero for its default, or from WEFT_LEAST_RATE to WEFT_MOST_RATE, so that times stay finite. */
#define WEFT_LEAST_RATE 1e-6
#define WEFT_MOST_RATE 1e9

/* The defaults describe the device that a plan's own times are for. */
typedef struct weft_device_rates {
  double memory_gbs;               /* gigabytes a second; default 400 */
  double upload_gbs, download_gbs; /* default 24 */
  double duplex_gbs;               /* both ways together; default their sum */
  double speed;                    /* of its shaders, beside the device that `times` are from; default 1 */
  /* Of a direct link to each other device. By default there is none, and data goes through the host. */
  double peer_gbs[WEFT_MOST_DEVICES];
} weft_device_rates;

typedef struct weft_prediction_desc {
  weft_plan_desc plan;              /* its `device` is ignored */
  const weft_device_rates *devices; /* one for each of the plan's; default the default rates */
  uint32_t frames_in_flight;        /* default 3 */
} weft_prediction_desc;

/* How long one part of a device is busy, for each frame that the devices deliver. */
typedef struct weft_device_load {
  uint32_t device;  /* from 0 */
  const char *part; /* "bus", "download", "peer link", "shaders" or "upload" */
  double ms;
} weft_device_load;

typedef struct weft_prediction_summary {
  double frame_ms;               /* from one delivered frame to the next */
  double critical_ms;            /* from the start of one frame to its end */
  const weft_device_load *loads; /* of the parts that have work, by device and then by name */
  uint32_t load_count;
  const weft_device_load *bottleneck; /* one of those; NULL if the chain of dependencies sets the pace */
} weft_prediction_summary;

/* Plans each device's share of the graph, and fails as weft_plan_create does, or with `bad-value` for a rate.
 * On success the caller owns *prediction, which may outlive the graph. */
WEFT_API weft_status weft_prediction_create(weft_graph *graph, const weft_prediction_desc *desc,
                                            weft_prediction **prediction, weft_error *error);
WEFT_API void weft_prediction_destroy(weft_prediction *prediction);

/* The prediction owns what these return. */
WEFT_API const weft_prediction_summary *weft_prediction_summarize(const weft_prediction *prediction);

/* A device's plan, in whose passes `start_ms`, `cost_ms` and `critical` are those of the prediction.
 * NULL past the last device. */
WEFT_API weft_plan *weft_prediction_plan_at(weft_prediction *prediction, uint32_t device);

#endif
