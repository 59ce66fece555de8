/* The compiler processes. They start when there is work, and stay for the next. One thread uses a pool
 * at a time. */
#ifndef WEFT_SHADER_POOL_H
#define WEFT_SHADER_POOL_H

#include "shader/program.h"

typedef struct compile_pool compile_pool;

typedef struct compile_job {
  const char *const *sources; /* one for each stage */
  weft_error *error;          /* filled on failure; its file is empty if no #line placed it */
  void *packed;               /* on success (see wire.h); the caller frees it */
  size_t bytes;
  compile_time time;
} compile_job;

/* `executable` must outlive the pool. `timeout` is the seconds that one job may take. Each process
 * asks for what *level was at first, and sets it to what it was granted. */
weft_status compile_pool_create(const char *executable, double timeout, weft_level *level,
                                compile_pool **pool, weft_error *error);

/* Ends the processes and waits for them. Takes NULL. */
void compile_pool_destroy(compile_pool *pool);

/* Returns when every job has its result or its error. */
void compile_pool_run(compile_pool *pool, compile_job *jobs, uint32_t count);

#endif
