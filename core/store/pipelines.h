/* A run's pipelines, found by content. Some that nothing uses stay, in case a later rebuild wants them. */
#ifndef WEFT_STORE_PIPELINES_H
#define WEFT_STORE_PIPELINES_H

#include "gpu/gpu.h"

/* Zeroed, it is empty. */
typedef struct pipeline_store {
  struct stored_pipeline *newest;
  uint64_t created;
} pipeline_store;

/* Sets pipelines[i] for each step of the plan that has a shader. Give them back even on failure. */
weft_status pipelines_borrow(pipeline_store *store, weft_device *device, const weft_plan *plan,
                             const gpu_pipeline **pipelines, weft_error *error);
void pipelines_return(pipeline_store *store, const gpu_pipeline *const *pipelines, uint32_t count);

void pipelines_free(pipeline_store *store);

#endif
