/* How the planner and the splitter treat each kind of pass. The checker sees none of this. */
#ifndef WEFT_PLAN_PASS_KINDS_H
#define WEFT_PLAN_PASS_KINDS_H

#include "graph/graph.h"

/* Which devices of a split run a pass that names none. */
typedef enum device_choice {
  ON_FIRST_DEVICE,
  ON_HOST_DEVICE,  /* the first, whatever it names, since the host feeds only that one */
  ON_EACH_READER,  /* each that needs its result, so that nothing has to be sent */
  ON_INPUT_HOLDER, /* one that holds what it reads */
} device_choice;

typedef struct pass_policy {
  uint8_t channel; /* where it runs unless it asks for another */
  device_choice devices;
  bool rasterizes;     /* compute work can hide behind it */
  bool can_hide;       /* it may move to the compute channel for that */
  bool general_layout; /* it reads what it has just written, with no chance to change the layout between */
  bool caches;         /* if it is awaited, nothing that it leaves to later frames changes their results */
  bool writes_locally; /* what it writes is not worth sending to devices that do not use it */
  bool can_be_tiled;
  bool tiled; /* a deal runs it */
} pass_policy;

extern const pass_policy PASS_POLICIES[PASS_KIND_COUNT];

static inline const pass_policy *pass_policy_of(const graph_pass *pass) {
  return &PASS_POLICIES[pass->kind];
}

#endif
