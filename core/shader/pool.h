/* The compiler processes. They start when there is work, and stay for the next. One thread uses a pool
 * at a time. */
#ifndef WEFT_SHADER_POOL_H
#define WEFT_SHADER_POOL_H

#include "shader/job.h"

typedef struct compile_pool compile_pool;

/* `executable` must outlive the pool. `timeout` is the seconds of CPU time that one job may take. Each
 * process asks for what *level was at first, and sets it to what it was granted. */
weft_status compile_pool_create(const char *executable, double timeout, weft_level *level,
                                compile_pool **pool, weft_error *error);

/* Ends the processes and waits for them. Takes NULL. */
void compile_pool_destroy(compile_pool *pool);

/* Starts one more process if so many jobs would want it, and does not wait for it. */
void compile_pool_warm_up(compile_pool *pool, uint32_t jobs);

/* Returns when every job has its result or its error. */
void compile_pool_run(compile_pool *pool, compile_job *jobs, uint32_t count);

#endif
