/* The plan checker. It shares no logic with the planner: it plays the plan's batches in one order that their
 * waits allow, and shows that every two accesses that conflict are ordered. So all allowed orders give the
 * same contents, and those are compared with what the written order gives.
 *
 * Functions that return a status stop at the first fault, which they leave in the proof's error. */
#ifndef WEFT_PLAN_CHECK_PROOF_H
#define WEFT_PLAN_CHECK_PROOF_H

#include "plan/check/timeline.h"

enum { PROOF_FRAMES = 3 };

/* An access to a part that later accesses may conflict with. */
typedef struct mark {
  struct mark *next;
  uint32_t time, resource;
  uint32_t step; /* for a transition, the first of its group */
  uint8_t channel, action;
  bool writes, transition;
  bool was_read;                 /* so that whatever follows the readers follows the write too */
  action_set visible;            /* the actions that the part's own barriers have shown the write to */
  uint32_t flushed[POINT_COUNT]; /* when such a barrier first made it available before each point, or 0 */
} mark;

/* One mip of one layer of one copy of a resource. */
typedef struct part_state {
  mark *marks;
  uint8_t layout;
  uint8_t frames; /* 1 + the last frame that touched it */
} part_state;

typedef struct proof {
  arena arena;
  const weft_plan *plan;
  const weft_graph *graph;
  weft_error *error;
  uint32_t frame;
  int channel; /* of the batch being played */
  timeline lines[CHANNEL_COUNT];
  uint32_t *order;    /* the batches, each after those that it waits for */
  uint32_t *times[2]; /* by frame parity, when each step ran; 0 if it has not yet */
  size_t *first_part; /* for each resource, and one past the last */
  part_state *parts;
  mark *spare_marks;
  struct contents *contents;
  struct tenancy *tenancy;
} proof;

/* Runs over the parts in a range, numbered within one copy of the resource. */
#define FOR_EACH_PART(part, resource, range)                                                                 \
  for (uint32_t part##_count = (uint32_t)(range).mips * (range).layers, part##_at = 0, part;                 \
       part##_at < part##_count && (part = ((range).layer + part##_at / (range).mips) * (resource)->mips +   \
                                           (range).mip + part##_at % (range).mips,                           \
                                   true);                                                                    \
       part##_at++)

static inline uint32_t part_count(const graph_resource *resource) {
  return (uint32_t)resource->mips * resource->layers;
}

/* Where in `parts` the copy starts that this frame calls the resource, or its `previous`. */
static inline size_t proof_copy(const proof *proof, uint32_t resource, bool previous) {
  bool second = proof->plan->resources[resource].storage == STORAGE_HISTORY && (proof->frame + previous) % 2;
  return proof->first_part[resource] + (second ? part_count(&proof->graph->resources.items[resource]) : 0);
}

static inline const char *proof_resource_name(const proof *proof, uint32_t resource) {
  return proof->graph->resources.items[resource].name;
}

/* Reports a fault at `pass`, which may be NULL. */
weft_status proof_fault(const proof *proof, const graph_pass *pass, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* For messages: the first pass to use a resource from `step` on in its group, or else that step's. */
const graph_pass *proof_user(const proof *proof, uint32_t step, uint32_t resource);

/* shape.c: all that holds without playing the plan. The other functions rely on it. */
weft_status shape_check(proof *proof);

/* waits.c: fills in `order`, and shows that gates hold up no earlier pass. */
weft_status waits_order_batches(proof *proof);
weft_status waits_check_events(proof *proof, const plan_step *step);

/* hazards.c */
weft_status hazards_play_barrier(proof *proof, const plan_barrier *barrier, const horizon *source,
                                 const plan_group *group);
weft_status hazards_play_step(proof *proof, uint32_t step);

/* marks.c */
weft_status marks_add(proof *proof, mark **list, mark added);
void marks_drop(proof *proof, part_state *state);

/* Adds copies of `marks` to `list`, as hazards for another resource in the same memory. */
weft_status marks_hand_on(proof *proof, mark **list, const mark *marks);

/* tenancy.c: gives a resource its memory for this frame. *left is what other resources have left there since
 * the frame before, or NULL if none has been there. */
weft_status tenancy_start(proof *proof);
weft_status tenancy_claim(proof *proof, uint32_t resource, uint32_t step, const mark **left);

/* contents.c */
weft_status contents_start(proof *proof);
void contents_begin_frame(proof *proof);
void contents_play_barrier(proof *proof, const plan_barrier *barrier);
weft_status contents_play_step(proof *proof, const plan_step *step);
weft_status contents_end_frame(proof *proof);

#endif
