/* Vulkan's synchronization rules, as the checker reads them from the specification. Its tables repeat what
 * the planner's say on purpose: a mistake in one is caught by the other. */
#ifndef WEFT_PLAN_CHECK_RULES_H
#define WEFT_PLAN_CHECK_RULES_H

#include "plan/plan.h"

/* A point is a pipeline stage. The two fragment tests are apart, since shading lies between them. The
 * points of any one pipeline stand in their logical order. */
enum {
  AT_INDIRECT,
  AT_ATTRIBUTE,
  AT_VERTEX,
  AT_TASK,
  AT_MESH,
  AT_EARLY_TESTS,
  AT_FRAGMENT,
  AT_LATE_TESTS,
  AT_COLOR,
  AT_COMPUTE,
  AT_COPY,
  AT_SCALE,
  AT_RESOLVE,
  AT_CLEAR,
  AT_END, /* follows every barrier, and precedes only one whose source is SYNC_ALL */
  POINT_COUNT,
};

/* An action is one access in one stage. X(sync_stage, sync_access), for those that write and those that read.
 */
#define WRITING_ACTIONS(X)                                                                                   \
  X(VERTEX, STORAGE_WRITE)                                                                                   \
  X(TASK, STORAGE_WRITE)                                                                                     \
  X(MESH, STORAGE_WRITE)                                                                                     \
  X(FRAGMENT, STORAGE_WRITE)                                                                                 \
  X(COMPUTE, STORAGE_WRITE)                                                                                  \
  X(DEPTH, DEPTH_WRITE)                                                                                      \
  X(COLOR, COLOR_WRITE)                                                                                      \
  X(COPY, TRANSFER_WRITE)                                                                                    \
  X(SCALE, TRANSFER_WRITE)                                                                                   \
  X(RESOLVE, TRANSFER_WRITE)                                                                                 \
  X(CLEAR, TRANSFER_WRITE)

#define READING_ACTIONS(X)                                                                                   \
  X(INDIRECT, INDIRECT_READ)                                                                                 \
  X(ATTRIBUTE, ATTRIBUTE_READ)                                                                               \
  X(VERTEX, UNIFORM_READ)                                                                                    \
  X(VERTEX, SAMPLED_READ)                                                                                    \
  X(VERTEX, STORAGE_READ)                                                                                    \
  X(TASK, UNIFORM_READ)                                                                                      \
  X(TASK, SAMPLED_READ)                                                                                      \
  X(TASK, STORAGE_READ)                                                                                      \
  X(MESH, UNIFORM_READ)                                                                                      \
  X(MESH, SAMPLED_READ)                                                                                      \
  X(MESH, STORAGE_READ)                                                                                      \
  X(FRAGMENT, UNIFORM_READ)                                                                                  \
  X(FRAGMENT, SAMPLED_READ)                                                                                  \
  X(FRAGMENT, STORAGE_READ)                                                                                  \
  X(COMPUTE, UNIFORM_READ)                                                                                   \
  X(COMPUTE, SAMPLED_READ)                                                                                   \
  X(COMPUTE, STORAGE_READ)                                                                                   \
  X(DEPTH, DEPTH_READ)                                                                                       \
  X(COLOR, COLOR_READ)                                                                                       \
  X(COPY, TRANSFER_READ)                                                                                     \
  X(SCALE, TRANSFER_READ)                                                                                    \
  X(RESOLVE, TRANSFER_READ)

/* Actions are numbered in that order, so the first WRITE_COUNT of them write. */
#define ACTION_ONE(stage, access) 1,
enum {
  WRITE_COUNT = sizeof((char[]){WRITING_ACTIONS(ACTION_ONE)}),
  ACTION_COUNT = WRITE_COUNT + sizeof((char[]){READING_ACTIONS(ACTION_ONE)}),
};

/* It has the bit 1 << action for each. */
typedef uint64_t action_set;

#define WRITE_ACTIONS (((action_set)1 << WRITE_COUNT) - 1)

_Static_assert(POINT_COUNT < 32 && ACTION_COUNT <= 64, "their sets have a bit for each");

/* Runs over the index of each bit of `mask`. */
#define FOR_EACH_BIT(bit, mask)                                                                              \
  for (uint64_t bit##_rest = (mask), bit; bit##_rest && (bit = __builtin_ctzll(bit##_rest), true);           \
       bit##_rest &= bit##_rest - 1)

/* Sets of points: those of some sync_stage bits, and with them the logically earlier or later ones. */
uint32_t points_of(sync_mask stages);
uint32_t points_up_to(sync_mask stages);
uint32_t points_from(sync_mask stages);

/* The set of actions in an access scope, which takes its stages exactly. */
action_set actions_of(sync_scope scope);
uint32_t action_points(uint32_t action);

/* What a use does, worked out from its declaration and its load and store operations. */
sync_scope use_scope(const graph_use *use, const plan_use *how);

/* The sync_stage bits in which a pass does anything at all. */
sync_mask step_stages(const plan_step *step);

bool use_is_attachment(const graph_use *use);

/* Whether a use looks at what it finds. What a blend reads matters only if its result does, so that counts as
 * part of the result. */
bool use_observes(const graph_use *use);

bool layout_suits(const graph_use *use, const plan_use *how);

/* Whether a channel's queue has a scope's stages, and those stages its accesses. */
bool queue_has_scope(int channel, sync_scope scope);
bool queue_can_run(int channel, const weft_graph *graph, const graph_pass *pass);

#endif
