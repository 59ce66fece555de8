/* The splitter walks the passes in written order, following which devices hold each mip of each resource. A
 * frame starts with all of them holding everything, so it ends by sending round whatever outlives it; a
 * rebuild may then put any pass anywhere. */
#ifndef WEFT_PLAN_SPLIT_SPLITTER_H
#define WEFT_PLAN_SPLIT_SPLITTER_H

#include "plan/pass_kinds.h"
#include "plan/split/split.h"

typedef struct holding {
  uint32_t devices; /* bits; 0 if each has only its own tiles, of the next field */
  uint32_t section; /* from 1 */
  uint32_t member;  /* that wrote it */
} holding;

typedef struct split_resource {
  holding *mips;
  uint32_t users;   /* the devices on which passes use it */
  uint32_t section; /* the last that used it */
  bool tiled;       /* by that section */
  bool local;       /* it is not worth sending round, or cannot be sent */
} split_resource;

typedef struct open_member {
  const graph_pass *pass;
  uint32_t depth; /* how far the reaches before it add up */
} open_member;

typedef struct splitter {
  arena arena;
  const weft_graph *whole;
  const weft_plan *plan; /* of the whole */
  const weft_plan_desc *desc;
  weft_graph **shares;
  uint32_t all;       /* a bit for each device */
  uint32_t crossings; /* how many so far */
  split_resource *resources;
  LIST(graph_section **) sections; /* each on each device */
  LIST(open_member) members;       /* of the last, while it is open */
  bool failed;
} splitter;

#define FOR_EACH_DEVICE(device, devices)                                                                     \
  for (uint32_t device = 0; (devices) >> device; device++)                                                   \
    if ((devices) >> device & 1)

/* The first of a set of devices, as a set. Of none, it is the first of all. */
static inline uint32_t lowest_device(uint32_t devices) {
  return devices ? devices & -devices : 1;
}

/* ---- shares.c ---- */

bool shares_create(splitter *splitter, weft_graph *whole);
/* NULL if memory ran out. `origin` is its index in the whole, or PLAN_NONE. */
graph_pass *shares_add(splitter *splitter, uint32_t device, const graph_pass *pass, uint32_t origin);
bool can_send(const graph_resource *resource);
/* The devices that hold all that a use reads. */
uint32_t holders_of(const splitter *splitter, const graph_use *use);
/* Adds the crossings that bring it to `devices`. */
void bring(splitter *splitter, const graph_use *use, uint32_t devices);
/* Ends each share with what keeps its history alive, and connects its events. */
void shares_finish(splitter *splitter);

/* ---- sections.c ---- */

/* Adds the pass to the open section or a new one, if it can be tiled. */
bool section_take(splitter *splitter, const graph_pass *pass);
bool is_tiny_filter(const graph_pass *pass);
/* Closes the open section, if there is one, and with a pass only if that must follow it. */
void section_close(splitter *splitter, const graph_pass *pass);

#endif
