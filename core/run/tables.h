/* What frames look up about their plan. It never changes, so any thread may read it without the lock. */
#ifndef WEFT_RUN_TABLES_H
#define WEFT_RUN_TABLES_H

#include "feed/feed.h"

/* A step that has to do with the host: it transfers, waits, signals or notifies. */
typedef struct host_step {
  uint32_t index; /* in the plan */
  const plan_step *step;
  transfer *transfer; /* or NULL */
} host_step;

typedef LIST(host_step) host_steps;

/* For each channel, the first batch that has any of some steps; UINT32_MAX if none has. */
typedef struct soonest_batches {
  uint32_t ordinals[CHANNEL_COUNT];
} soonest_batches;

typedef struct plan_tables {
  const weft_plan *plan;
  const feed *feed;
  uint32_t *batches_of[CHANNEL_COUNT]; /* by ordinal */
  host_steps *in_batch;                /* for each batch */
  host_steps transfers;
  host_steps notifying;     /* in written order */
  soonest_batches *soonest; /* for each of those: of it and all that follow it */
  bool has_overlays;        /* on any device */
} plan_tables;

#define FOR_EACH_HOST_STEP(each, steps)                                                                      \
  for (const host_step *each = (steps)->items, *end_of_##each = each ? each + (steps)->count : NULL;         \
       each != end_of_##each; each++)

/* `may_run` is NULL, or has a flag for each pass: the tables are then for frames that skip the others, and
 * leave out their transfers. The tables lie in the plan's arena. False if memory ran out. */
bool tables_fill(plan_tables *tables, weft_plan *plan, const feed *feed, const bool *may_run);

#endif
