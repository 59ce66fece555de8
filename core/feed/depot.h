/* What the feeds of one device of a run share: threads, and whatever should outlast a rebuild. */
#ifndef WEFT_FEED_DEPOT_H
#define WEFT_FEED_DEPOT_H

#include "base/workers.h"
#include "gpu/gpu.h"
#include "io/loader.h"

/* A counted thing that feeds find again by its key. Only the host's thread takes and returns them. */
typedef struct shelved {
  struct shelved *next;
  uint64_t key;
  uint32_t references;
  void (*destroy)(struct shelved *item);
} shelved;

typedef struct depot {
  /* The run sets these. Its lock guards all that changes in this room. */
  weft_device *device;
  uv_mutex_t *lock;
  uint32_t slot_count, lookahead;
  weft_trace *trace;
  /* Called under the lock when a file is done. An `error` ends the run at that frame. */
  void (*listener)(void *context, uint64_t serial, const weft_error *error);
  void *context;
  struct depot *const *peers; /* those of all the run's devices, which have one lock; this is peers[place] */
  uint32_t peer_count, place;
  bool through_host;

  workers *readers, *writers;
  weft_loader *loader;
  weft_queue *queues[WEFT_PRIORITY_LOW + 1];
  uv_cond_t progress;
  shelved *shelf;
  struct landing *landings; /* in the order submitted */
  struct landing *spares;   /* ended ones, for their staging memory */
} depot;

weft_status depot_open(depot *depot, weft_level level, weft_error *error);
/* Ends the loads and the saves. Feeds may then be destroyed. */
void depot_halt(depot *depot);
void depot_close(depot *depot);

/* Counts another user of the item with this key. If there is none, it is `bytes` of zeros, and *made is set
 * for the caller to fill it. NULL if memory ran out. */
void *shelf_take(depot *depot, uint64_t key, size_t bytes, void (*destroy)(shelved *), bool *made);
void shelf_return(depot *depot, shelved *item);

/* Under the lock. */
void depot_tell(depot *depot, uint64_t serial, const weft_error *error);

/* Notes in the trace what one of the depot's threads has done for a pass. */
void depot_trace(const depot *depot, const char *category, const char *name, double start);

#endif
