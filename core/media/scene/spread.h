/* Sharing work between the cores. */
#ifndef WEFT_MEDIA_SCENE_SPREAD_H
#define WEFT_MEDIA_SCENE_SPREAD_H

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void spread_work(void *context, uint32_t first, uint32_t end);

/* Calls `work` for each stretch of `stride` numbers below `count`, and returns when all are done. */
void spread(uint32_t count, uint32_t stride, spread_work *work, void *context);

/* Work that goes on beside its starter's, or is done at once if there is no thread to be had. */
typedef struct side_job {
  uv_thread_t thread;
  bool has_thread;
} side_job;

side_job side_job_start(void (*work)(void *context), void *context);
void side_job_finish(side_job *job);

#ifdef __cplusplus
}
#endif

#endif
