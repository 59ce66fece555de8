/* Memory in the compiler process. All of a job's lives in one arena, and the process ends if that runs out,
 * which the library reports as a crash. */
#ifndef WEFT_SHADER_WORKER_MEMORY_H
#define WEFT_SHADER_WORKER_MEMORY_H

#include "base/arena.h"

#include <stdlib.h>

/* The arena of the job in hand. The process does one job at a time, on one thread. */
extern arena job_memory;

static inline void *need(void *memory) {
  if (!memory)
    abort();
  return memory;
}

#define NEW(type, count) ((type *)need(ARENA_NEW(&job_memory, type, (count))))
#define COPY(items, count) need(arena_copy(&job_memory, (items), (count), sizeof *(items)))
#define APPEND(list) ((__typeof__((list).items))need(LIST_ADD(&job_memory, (list))))
#define TEXT(...) ((char *)need(arena_printf(&job_memory, __VA_ARGS__)))
#define END(list) ((list).count ? (list).items + (list).count : (list).items)

#endif
