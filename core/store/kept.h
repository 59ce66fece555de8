/* The resources that outlive a frame, found by name across rebuilds. Each plan has its own set, derived from
 * that of the last plan to run, so a rebuild that fails or never runs changes nothing. */
#ifndef WEFT_STORE_KEPT_H
#define WEFT_STORE_KEPT_H

#include "gpu/gpu.h"

typedef struct kept_resource {
  const char *name;
  uint64_t description;
  uint32_t width, height, slices, mips;
  gpu_resource *copies[2]; /* the second holds the contents that the plan starts from; a transient has none */
  bool swaps;
} kept_resource;

/* Zeroed, it is empty. */
typedef struct kept_set {
  arena arena;
  LIST(kept_resource) entries; /* with those that this plan sits out */
  name_map names;
  LIST(gpu_fill) fills; /* to run before the plan's first frame */
  bool *fresh;          /* for each resource of the graph: whether that frame finds it new */
  bool swaps;           /* some entry does */
} kept_set;

/* `earlier` has run `frames` frames. Free `set` even on failure. */
weft_status kept_derive(kept_set *set, weft_device *device, const weft_plan *plan, const kept_set *earlier,
                        uint64_t frames, weft_error *error);

/* The copy that a plan's `frame`, from 0, uses under this name, or as its `previous`. */
gpu_resource *kept_copy(const kept_set *set, const char *name, uint64_t frame, bool previous);

void kept_free(kept_set *set);

#endif
