/* The cost model: how long work takes, in milliseconds. The planner prices its steps for the usual device,
 * and a prediction prices them again for the devices that it is given. */
#ifndef WEFT_PLAN_COST_H
#define WEFT_PLAN_COST_H

#include "plan/plan.h"
#include "weft/predict.h"

#define BARRIER_MS 0.005f
#define LAUNCH_MS 0.003  /* starting a step; a measured time includes it */
#define HANDOFF_MS 0.03f /* from a signal on one channel to the start of a batch on another */

/* A mid-range desktop GPU. */
extern const weft_device_rates USUAL_DEVICE;

static inline double cost_of_bytes(double bytes, double gbs) {
  return bytes / (gbs * 1e6);
}

/* What a pass moves to or from its device in every frame; 0 if it is no transfer, or moves only what has
 * come. */
uint64_t cost_transfer_bytes(const weft_graph *graph, const graph_pass *pass);

/* A step's time on another device than the usual one. It is not for transfers, which go by their bytes. */
double cost_on_device(const plan_step *step, const weft_device_rates *device);

#endif
