/* Vulkan's synchronization rules, as the checker reads them from the specification. */
#ifndef WEFT_PLAN_CHECK_RULES_H
#define WEFT_PLAN_CHECK_RULES_H

#include "plan/plan.h"

/* A point is a pipeline stage. The two fragment tests are apart, since shading lies between them. */
enum {
  AT_INDIRECT,
  AT_ATTRIBUTE,
  AT_VERTEX,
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

/* An action is one access in one stage. The first WRITE_COUNT of them write. */
enum { WRITE_COUNT = 9, ACTION_COUNT = 25, WRITE_ACTIONS = (1 << WRITE_COUNT) - 1 };

/* Runs over the index of each bit of `mask`. */
#define FOR_EACH_BIT(bit, mask)                                                                              \
  for (uint32_t bit##_rest = (mask), bit; bit##_rest && (bit = __builtin_ctz(bit##_rest), true);             \
       bit##_rest &= bit##_rest - 1)

/* Sets of points: those of some sync_stage bits, and with them the logically earlier or later ones. */
uint32_t points_of(uint32_t stages);
uint32_t points_up_to(uint32_t stages);
uint32_t points_from(uint32_t stages);

/* The set of actions in an access scope, which takes its stages exactly. */
uint32_t actions_of(sync_scope scope);
uint32_t action_points(uint32_t action);

/* What a use does, worked out from its declaration and its load and store operations. */
sync_scope use_scope(const graph_use *use, const plan_use *how);

/* The sync_stage bits in which a pass does anything at all. */
uint32_t step_stages(const plan_step *step);

bool layout_suits(const graph_use *use, const plan_use *how);

/* Whether a channel's queue has a scope's stages, and those stages its accesses. */
bool queue_has_scope(int channel, sync_scope scope);
bool queue_can_run(int channel, const weft_graph *graph, const graph_pass *pass);

#endif
