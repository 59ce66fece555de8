/* A plan: plain data that says what runs where, behind which barriers and waits, in which memory.
 *
 * Steps are the live passes and the fills that they need. A group is a set of independent steps on one
 * channel that follow one barrier. A batch is a sequence of groups on one channel: it waits for other
 * channels before it starts, and signals its own timeline when it ends. The same plan serves every frame. */
#ifndef WEFT_PLAN_PLAN_H
#define WEFT_PLAN_PLAN_H

#include "graph/graph.h"
#include "plan/sync.h"
#include "weft/plan.h"

#define PLAN_NONE UINT32_MAX

typedef enum plan_load { LOAD_KEEP, LOAD_CLEAR, LOAD_DISCARD } plan_load;

/* How a step carries out one use of its pass. */
typedef struct plan_use {
  sync_scope scope;
  uint8_t layout; /* a plan_layout */
  uint8_t load;   /* of an attachment: a plan_load */
  bool discard;   /* an attachment that need not be stored */
} plan_use;

/* With `resource` PLAN_NONE it orders everything in its scopes. When `aliasing`, the source scope is that
 * of whatever last held the resource's memory, so the dependency must cover all memory too. */
typedef struct plan_barrier {
  uint32_t resource;
  part_range parts;
  sync_scope from, to;
  uint8_t from_layout, to_layout;
  bool previous, aliasing;
} plan_barrier;

typedef enum channel_reason {
  CHOSEN_BY_DEFAULT,
  CHOSEN_BY_USER,
  CHOSEN_FOR_ABILITY, /* the one asked for, or the usual one, cannot do it */
  CHOSEN_FOR_OVERLAP,
  CHOSEN_FOR_TRANSFER,
  CHOSEN_BY_FIRST_USER,
  CHOSEN_BY_SERIAL,
} channel_reason;

typedef struct plan_step {
  const graph_pass *pass; /* a fill's is the plan's own */
  uint32_t index;         /* of the pass in the graph; PLAN_NONE for a fill */
  uint32_t group;
  plan_use *uses;  /* one for each of the pass's */
  uint32_t *after; /* the steps of this frame that it depends on */
  uint32_t after_count;
  uint32_t barrier_count; /* how many of its group's are there for it */
  uint8_t channel, reason;
  bool gated;    /* the host holds it back until its events have come */
  bool measured; /* its cost is a measured time, and no guess */
  float cost_ms;
} plan_step;

typedef struct plan_group {
  uint32_t first_step, step_count;
  uint32_t first_barrier, barrier_count;
  uint32_t batch;
  uint32_t next; /* the batch's next group, or PLAN_NONE */
  uint8_t channel;
  float start_ms, end_ms;
} plan_group;

typedef struct plan_batch {
  uint8_t channel;
  uint32_t ordinal; /* among the batches of its channel */
  uint32_t first_group;
  /* For each channel, the batch of this frame or of the one before that it waits for, or PLAN_NONE. */
  uint32_t waits[CHANNEL_COUNT], waits_previous[CHANNEL_COUNT];
} plan_batch;

typedef enum plan_storage {
  STORAGE_UNUSED,
  STORAGE_SHARED,   /* lives within a frame, in a heap with others */
  STORAGE_STREAMED, /* lives within a frame, in a heap of its own, so that its transfer overlaps other frames
                     */
  STORAGE_KEPT,     /* one copy that outlives the plan; always LAYOUT_GENERAL */
  STORAGE_HISTORY,  /* two such copies, which swap each frame */
} plan_storage;

typedef struct plan_resource {
  uint8_t storage;  /* a plan_storage */
  uint8_t channels; /* bits 1 << channel */
  sync_mask access; /* all the sync_access bits of its uses */
  uint32_t memory_class, heap;
  uint64_t bytes, alignment, offset;
  uint32_t first_step, last_step;
} plan_resource;

typedef struct plan_heap {
  uint32_t memory_class;
  uint64_t bytes;
} plan_heap;

struct weft_plan {
  arena arena;
  weft_graph *graph;
  bool serial;
  LIST(plan_step) steps; /* in execution order */
  LIST(plan_group) groups;
  LIST(plan_batch) batches;
  LIST(plan_barrier) barriers;
  LIST(plan_heap) heaps;
  plan_resource *resources; /* one for each of the graph's */
  uint32_t *step_of;        /* for each pass of the graph; PLAN_NONE if it is culled */
  uint32_t batch_counts[CHANNEL_COUNT];
  weft_plan_summary summary;
  struct plan_report *report; /* these two are made when first asked for */
  struct plan_warnings *warnings;
};

/* What planning needs to know of a device. */
typedef struct plan_profile {
  /* Sets the bytes, alignment and memory_class of a used resource, if it lives in a heap. Resources of
   * different classes never share one. NULL: estimate. */
  weft_status (*measure)(void *context, uint32_t index, plan_resource *resource, weft_error *error);
  void *context;
  uint64_t max_heap_bytes, max_bytes; /* of one heap, and of all resources; 0: no limit */
} plan_profile;

/* As weft_plan_create, for a given device. */
weft_status plan_create(weft_graph *graph, const weft_plan_desc *desc, const plan_profile *profile,
                        weft_plan **plan, weft_error *error);

/* What weft_plan_pass_at gives for the steps, as an array that the plan owns; NULL if memory ran out. */
weft_plan_pass *plan_described_steps(weft_plan *plan);

/* For each pass, whether it is live and runs once or feeds one that does. The list is in `arena`, which has
 * failed if this returns NULL. */
const bool *plan_find_bakers(const weft_plan *plan, arena *arena);

/* `passes` has a flag for each. Sets those of the live passes that use what a flagged one writes, before it
 * or after it, and so on from them. False if memory ran out. */
bool plan_add_dependents(const weft_plan *plan, bool *passes);

/* The resource through which a pass makes a frame depend on those before it, "" if it does so in another way,
 * and else NULL. */
const char *plan_state_of(const weft_plan *plan, const graph_pass *pass);

static inline const plan_batch *plan_batch_of(const weft_plan *plan, const plan_step *step) {
  return &plan->batches.items[plan->groups.items[step->group].batch];
}

static inline bool storage_persists(plan_storage storage) {
  return storage == STORAGE_KEPT || storage == STORAGE_HISTORY;
}

static inline bool storage_in_heap(plan_storage storage) {
  return storage == STORAGE_SHARED || storage == STORAGE_STREAMED;
}

/* Whether the host, not the plan, sees to a wait. */
static inline bool wait_is_gate(const weft_graph *graph, weft_wait wait) {
  return graph->events.items[wait.event.id - 1].desc.external || wait.lag > 1;
}

#endif
