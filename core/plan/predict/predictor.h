/* A prediction's state, and its steps in the order in which they run.
 *
 * With frames in flight, a device's shaders and each way to and from it work side by side, so the busiest of
 * these parts sets the pace. The chain of dependencies sets it instead where too few frames overlap, as when
 * state goes round the devices. */
#ifndef WEFT_PLAN_PREDICT_PREDICTOR_H
#define WEFT_PLAN_PREDICT_PREDICTOR_H

#include "plan/cost.h"

/* In the order of their names. The bus is what uploads and downloads share. */
typedef enum device_part {
  PART_BUS,
  PART_DOWNLOAD,
  PART_PEER_LINK,
  PART_SHADERS,
  PART_UPLOAD,
  PART_COUNT,
} device_part;

typedef struct predicted_device {
  weft_device_rates rates; /* with the defaults filled in */
  weft_plan *plan;
  weft_plan_pass *passes; /* the plan's description of its steps, whose times the prediction replaces */
  double busy_ms[PART_COUNT];
} predicted_device;

/* For each device, the step that is its end of one crossing, or PLAN_NONE. A device that has some tiles of an
 * image both sends and receives it. */
typedef struct crossing_ends {
  uint32_t sends[WEFT_MOST_DEVICES];
  uint32_t receives[WEFT_MOST_DEVICES];
} crossing_ends;

struct weft_prediction {
  arena arena;
  predicted_device devices[WEFT_MOST_DEVICES];
  uint32_t device_count;
  weft_split split;
  crossing_ends *crossings; /* by number */
  weft_device_load loads[WEFT_MOST_DEVICES * PART_COUNT];
  weft_prediction_summary summary;
};

/* Sets each pass's cost, and how long each part of each device is busy. */
void predict_costs(weft_prediction *prediction);

/* Sets when each pass starts and whether it is critical, and the summary's critical_ms. */
weft_status predict_starts(weft_prediction *prediction, weft_error *error);

#endif
