/* A job for a compiler process: the bytes of wire.h, and the key under which its result is cached. */
#ifndef WEFT_SHADER_JOB_H
#define WEFT_SHADER_JOB_H

#include "shader/front_ends.h"
#include "shader/program.h"

/* Exactly one of the first two is set. */
typedef struct compile_job {
  const program_request *request;
  const weft_preprocess_desc *preprocess;
  const front_ends *front_ends; /* for a request */
  weft_error *error;            /* filled on failure; its file is empty if no #line placed it */
  void *result;                 /* on success; the caller frees it */
  size_t result_bytes;
  compile_time time;
} compile_job;

uint64_t compile_job_key(const compile_job *job, uint64_t seed);

/* A wire_request and the job after it, which the caller frees. On failure NULL, with the job's error set. */
char *compile_job_encode(const compile_job *job, double seconds, size_t *bytes);

#endif
