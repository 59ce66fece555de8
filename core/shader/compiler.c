/* Finds each program in the nearest place that has it: memory, the disk, or a compiler process. */
#include "shader/program.h"

#include "base/arena.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/home.h"
#include "shader/disk_cache.h"
#include "shader/memory_cache.h"
#include "shader/pool.h"
#include "shader/unpack.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <uv.h>

enum { DEFAULT_TIMEOUT = 10 };

struct weft_compiler {
  atomic_uint references;
  uv_mutex_t pool_lock, memory_lock; /* apart, so that finding a program never waits for a compile */
  double timeout;
  weft_level level;
  char executable[PATH_MAX + 32];
  uint64_t identity; /* of the executable: it seeds every key */
  atomic_uint_fast64_t compiled;
  compile_pool *pool; /* NULL until something must be compiled */
  disk_cache disk;
  memory_cache memory;
};

/* A request that no cache could fill. */
typedef struct miss {
  uint64_t key;
  program_request *request;
  compile_job *job; /* NULL if the miss before it has the same sources */
} miss;

static void find_executable(weft_compiler *compiler) {
  home_path("weft-compile", compiler->executable);
  struct stat file;
  if (stat(compiler->executable, &file) == 0)
    compiler->identity = HASH(0, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec, sizeof(program));
}

weft_status weft_compiler_create(const weft_compiler_desc *desc, weft_compiler **compiler,
                                 weft_error *error) {
  *compiler = NULL;
  double timeout = desc ? desc->timeout : 0;
  if (!(timeout >= 0))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "the compiler's timeout is %g; give it in seconds, above 0",
                timeout);
  weft_compiler *made = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  made->references = 1;
  uv_mutex_init(&made->pool_lock);
  uv_mutex_init(&made->memory_lock);
  made->level = desc ? desc->level : WEFT_LEVEL_NORMAL;
  made->timeout = timeout > 0 ? timeout : DEFAULT_TIMEOUT;
  find_executable(made);
  disk_cache_init(&made->disk);
  *compiler = made;
  return WEFT_OK;
}

weft_compiler *compiler_retain(weft_compiler *compiler) {
  if (compiler)
    compiler->references++;
  return compiler;
}

void weft_compiler_destroy(weft_compiler *compiler) {
  if (!compiler || --compiler->references)
    return;
  compile_pool_destroy(compiler->pool);
  memory_cache_clear(&compiler->memory);
  uv_mutex_destroy(&compiler->pool_lock);
  uv_mutex_destroy(&compiler->memory_lock);
  free(compiler);
}

uint64_t weft_compiler_count(const weft_compiler *compiler) {
  return atomic_load(&compiler->compiled);
}

static uint64_t key_of(const weft_compiler *compiler, const program_request *request) {
  uint64_t parts[STAGE_COUNT];
  for (int i = 0; i < STAGE_COUNT; i++)
    parts[i] = hash_text(0, request->sources[i]);
  return hash_bytes(compiler->identity, parts, sizeof parts);
}

static void remember(weft_compiler *compiler, uint64_t key, const program *program) {
  uv_mutex_lock(&compiler->memory_lock);
  memory_cache_add(&compiler->memory, key, program);
  uv_mutex_unlock(&compiler->memory_lock);
}

static const program *find_cached(weft_compiler *compiler, uint64_t key) {
  uv_mutex_lock(&compiler->memory_lock);
  const program *found = memory_cache_find(&compiler->memory, key);
  uv_mutex_unlock(&compiler->memory_lock);
  size_t bytes;
  void *packed = found ? NULL : disk_cache_find(&compiler->disk, key, &bytes);
  if (packed && (found = program_unpack(packed, bytes)))
    remember(compiler, key, found);
  free(packed);
  return found;
}

bool compiler_has(weft_compiler *compiler, const program_request *request) {
  const program *found = find_cached(compiler, key_of(compiler, request));
  bool has = found;
  program_release(found);
  return has;
}

static void collect(weft_compiler *compiler, const miss *missed) {
  const compile_job *job = missed->job;
  missed->request->time = job->time;
  if (!job->packed)
    return;
  missed->request->program = program_unpack(job->packed, job->bytes);
  if (missed->request->program) {
    atomic_fetch_add(&compiler->compiled, 1);
    remember(compiler, missed->key, missed->request->program);
    disk_cache_add(&compiler->disk, missed->key, job->packed, job->bytes);
  } else {
    error_set(job->error, WEFT_IO, NOWHERE, "cannot read the answer of %s; reinstall Weft",
              compiler->executable);
  }
  free(job->packed);
}

static void share(program_request *request, const program_request *twin) {
  if (twin->program)
    request->program = program_retain(twin->program);
  else
    request->error = twin->error;
}

static int by_key(const void *a, const void *b) {
  uint64_t left = ((const miss *)a)->key, right = ((const miss *)b)->key;
  return (left > right) - (left < right);
}

static weft_status compile(weft_compiler *compiler, arena *scratch, miss *misses, uint32_t count,
                           weft_error *error) {
  compile_job *jobs = ARENA_NEW(scratch, compile_job, count);
  if (scratch->failed || !misses)
    return fail_memory(error);
  if (!compiler->pool)
    TRY(compile_pool_create(compiler->executable, compiler->timeout, &compiler->level, &compiler->pool,
                            error));

  qsort(misses, count, sizeof *misses, by_key);
  uint32_t job_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (i > 0 && misses[i].key == misses[i - 1].key)
      continue;
    misses[i].job = &jobs[job_count++];
    *misses[i].job = (compile_job){.sources = misses[i].request->sources, .error = &misses[i].request->error};
  }
  compile_pool_run(compiler->pool, jobs, job_count);
  for (uint32_t i = 0; i < count; i++) {
    if (misses[i].job)
      collect(compiler, &misses[i]);
    else
      share(misses[i].request, misses[i - 1].request);
  }
  return WEFT_OK;
}

void compiler_build(weft_compiler *compiler, program_request *requests, uint32_t count) {
  arena scratch = {0};
  LIST(miss) misses = {0};
  for (uint32_t i = 0; i < count; i++) {
    uint64_t key = key_of(compiler, &requests[i]);
    requests[i].error.code = WEFT_OK;
    requests[i].program = find_cached(compiler, key);
    miss *missed = requests[i].program ? NULL : LIST_ADD(&scratch, misses);
    if (missed)
      *missed = (miss){.key = key, .request = &requests[i]};
  }
  weft_error error;
  bool broken = false;
  if (misses.count || scratch.failed) {
    uv_mutex_lock(&compiler->pool_lock);
    broken = compile(compiler, &scratch, misses.items, misses.count, &error) != WEFT_OK;
    uv_mutex_unlock(&compiler->pool_lock);
  }
  arena_free(&scratch);

  for (program_request *request = requests; request < requests + count; request++) {
    if (!request->program && broken)
      request->error = error;
    if (!request->program && !request->error.file[0])
      error_locate(&request->error, request->origin);
  }
}

weft_level weft_compiler_level(const weft_compiler *compiler) {
  return compiler->level;
}
