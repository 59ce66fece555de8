/* What all the transfers of one device share: threads, load queues, and whatever should outlast a rebuild.
 * The monitor's lock guards everything in this room that more than one thread changes. */
#ifndef WEFT_FEED_DEPOT_H
#define WEFT_FEED_DEPOT_H

#include "base/fault.h"
#include "base/monitor.h"
#include "feed/landing.h"
#include "feed/shelf.h"
#include "feed/slots.h"

typedef struct depot depot;

/* What it points to must outlive the depot. */
typedef struct depot_desc {
  weft_device *const *devices; /* all that share the frames */
  uint32_t device_count;
  uint32_t place; /* of its own among them */
  depot *first;   /* that of the first device, which keeps what they share; NULL for that one itself */
  monitor *monitor;
  fault *fault; /* where a file that fails is noted */
  weft_trace *trace;
  weft_level level;
  uint32_t slot_count;
  uint32_t lookahead; /* in frames */
  bool through_host;  /* crossings and videos use no device's own memory */
  weft_decoder decoder;
  bool strict; /* a warning is a failure */
} depot_desc;

typedef struct depot_warning {
  weft_error warning;
  uint64_t key;
  _Atomic(struct depot_warning *) next;
} depot_warning;

struct depot {
  depot_desc desc;
  weft_device *device;
  workers *readers, *writers;
  weft_loader *loader;
  weft_queue *queues[WEFT_PRIORITY_LOW + 1];
  shelf shelf;
  shelf *shared_shelf; /* the first device's */
  landing_list landings;
  _Atomic(depot_warning *) warnings; /* of all the devices, in the first one's */
  double saved_at[MOST_SLOTS];       /* when each slot's last save ended */
};

/* ---- On the host's thread, without the lock ---- */

/* Halt and destroy *made even on failure. */
weft_status depot_create(const depot_desc *desc, depot **made, weft_error *error);

/* A thread that is stuck in a file cannot be cancelled, so these two give up at the deadline and return
 * false. The depot, its monitor and its fault must then be left allocated for that thread, though not the
 * trace. */

/* Cancels the loads, and waits for them and for the saves. Only if it succeeds may feeds be destroyed. */
bool depot_halt(depot *depot);

/* Follows a halt that has succeeded. */
bool depot_destroy(depot *depot);

/* As weft_run_warning, for the first device's depot. */
const weft_error *depot_warning_at(const depot *depot, uint32_t index);

/* ---- Under the lock ---- */

/* Waits until `is_done`, and returns false if the deadline comes first. For the host's thread. */
bool depot_await(const depot *depot, bool (*is_done)(const shelved *item), const shelved *item);

/* Ends the frames from `serial` on with this error, which is then at `origin`. */
void depot_fail(const depot *depot, uint64_t serial, const weft_error *error, weft_origin origin);

/* Notes a warning, unless one with this key has been noted. In a strict run it fails instead. */
void depot_warn(depot *depot, uint64_t serial, uint64_t key, const weft_error *warning, weft_origin origin);

/* Notes in the trace what one of the depot's threads has done for a pass since `start`. */
void depot_trace(const depot *depot, const char *category, const char *name, double start);

#endif
