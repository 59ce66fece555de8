/* A run's pipelines, found by content. Some that nothing uses stay, in case a later rebuild wants them. Any
 * thread may use the store, and its lock is not held while the driver compiles. */
#ifndef WEFT_STORE_PIPELINES_H
#define WEFT_STORE_PIPELINES_H

#include "base/keys.h"
#include "gpu/gpu.h"

#include <uv.h>

typedef struct pipeline_store {
  weft_device *device;
  workers *compilers;
  uv_mutex_t lock;
  struct stored_pipeline *newest; /* by when they were last looked for */
  key_table by_content, by_address;
  _Atomic uint64_t created, compiled; /* the latter leaves out those that the disk cache had */
} pipeline_store;

void pipelines_init(pipeline_store *store, weft_device *device);

/* Whether it has every pipeline of the plan. */
bool pipelines_have(pipeline_store *store, const weft_plan *plan);

/* Sets pipelines[i] for each step of the plan that has a shader, making the new ones side by side. Give them
 * back even on failure. */
weft_status pipelines_borrow(pipeline_store *store, const weft_plan *plan, const gpu_pipeline **pipelines,
                             weft_error *error);
void pipelines_return(pipeline_store *store, const gpu_pipeline *const *pipelines, uint32_t count);

void pipelines_free(pipeline_store *store);

#endif
