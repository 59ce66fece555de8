/* One device's part of a run: its threads, and the editions of its share of the graph. For the host's thread,
 * without the lock. */
#ifndef WEFT_RUN_RUNNER_H
#define WEFT_RUN_RUNNER_H

#include "feed/landing.h"
#include "run/edition.h"
#include "run/frame_clock.h"
#include "run/pacing.h"

typedef struct runner runner;

/* What it points to must outlive the runner. */
typedef struct runner_desc {
  const weft_run_desc *settings; /* with the defaults filled in */
  monitor *monitor;
  weft_device *const *devices; /* all the run's */
  uint32_t place;              /* of its own among them */
  const runner *first;         /* that of the first device, which has the display; NULL for that one itself */
} runner_desc;

/* What a frame is started with. */
typedef struct frame_order {
  uint64_t number;
  clock_reading reading;
  weft_frame_desc desc;
  gpu_resource *screen;
} frame_order;

/* ---- Starting and ending ---- */

/* Runners share events and crossings, so tear them down in rounds: close them all, stop them all, release
 * them all, and free them all. Do this even if runner_create has failed, unless it has left *made NULL. */
weft_status runner_create(const runner_desc *desc, runner **made, weft_error *error);
void runner_close(runner *runner);
void runner_stop(runner *runner);

/* The first device's comes last. False if a thread is stuck in a file: then the runner must not be freed. */
bool runner_release(runner *runner);
void runner_free(runner *runner);

/* ---- Its parts ---- */

weft_device *runner_device(const runner *runner);
flight *runner_flight(const runner *runner);
const pacing *runner_pacing(const runner *runner); /* NULL unless it paces frames */
weft_loader *runner_loader(const runner *runner);
const weft_error *runner_warning(const runner *runner, uint32_t index); /* the first has those of all */
landing_list *runner_landings(const runner *runner);

/* Sets the levels of its threads, and adds its pipelines. */
void runner_add_stats(const runner *runner, weft_stats *stats);

/* ---- Graphs ---- */

/* That of the next frame; NULL before the first load. */
edition *runner_latest(const runner *runner);

/* Making an edition changes nothing, and the runner takes the reference only if it adopts it. Release *made
 * even on failure. */
weft_status runner_make_edition(runner *runner, const device_share *share, edition **made, weft_error *error);
void runner_adopt(runner *runner, edition *edition);

/* See groundwork_prepare and precompiler_ask. */
weft_status runner_prepare(runner *runner, const device_share *shares, uint32_t count, weft_error *error);
bool runner_precompile(runner *runner, weft_graph *graph);

/* ---- Frames ---- */

/* That of the next frame. */
uint32_t runner_next_slot(const runner *runner);

/* Whether the next frame can be made with the numbers that the variables have. */
weft_status runner_check_variables(const runner *runner, weft_error *error);

/* Starts its part of the next frame, which cannot fail. That slot must be free. */
void runner_submit(runner *runner, const frame_order *order);

/* Retires its oldest frame, which has finished. That is then the last retired, which stays readable. */
void runner_retire(runner *runner);
const frame *runner_last_retired(const runner *runner);

#endif
