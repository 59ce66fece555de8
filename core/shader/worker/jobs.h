/* Reads a job of wire.h, and does it. */
#ifndef WEFT_SHADER_WORKER_JOBS_H
#define WEFT_SHADER_WORKER_JOBS_H

#include "weft/error.h"

#include <stddef.h>

typedef struct job_result {
  const void *data; /* on success; in the job's memory */
  size_t bytes;
  weft_error error;
} job_result;

weft_status job_run(char *job, double seconds, job_result *result);

#endif
