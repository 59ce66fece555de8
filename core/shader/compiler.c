/* Finds each program in the nearest place that has it: memory, the disk, or a compiler process. */
#include "shader/program.h"

#include "base/arena.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/home.h"
#include "shader/deserialize.h"
#include "shader/disk_cache.h"
#include "shader/memory_cache.h"
#include "shader/pool.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <uv.h>

enum { DEFAULT_TIMEOUT = 10 };

/* Processes that the compiler's threads take turns to use. */
typedef struct guarded_pool {
  uv_mutex_t lock;
  compile_pool *pool; /* NULL until it is needed */
  weft_level level;
} guarded_pool;

/* A host waits for the preprocessor on its own thread, even while it draws frames. So that can have a process
 * to itself, at normal priority, and neither it nor the memory cache waits for a compile. */
struct weft_compiler {
  atomic_uint references;
  guarded_pool compilers, preprocessor;
  uv_mutex_t memory_lock;
  double timeout;
  char executable[PATH_MAX + 32];
  uint64_t identity; /* of the executable: it seeds every key */
  front_ends front_ends;
  atomic_uint_fast64_t compiled;
  atomic_uint foreseen; /* texts preprocessed since the last build */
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
  uv_mutex_init(&made->compilers.lock);
  uv_mutex_init(&made->preprocessor.lock);
  uv_mutex_init(&made->memory_lock);
  made->compilers.level = desc ? desc->level : WEFT_LEVEL_NORMAL;
  made->timeout = timeout > 0 ? timeout : DEFAULT_TIMEOUT;
  find_executable(made);
  front_ends_find(&made->front_ends);
  disk_cache_init(&made->disk);
  *compiler = made;
  return WEFT_OK;
}

weft_compiler *compiler_retain(weft_compiler *compiler) {
  if (compiler)
    compiler->references++;
  return compiler;
}

/* The caller holds its lock. */
static weft_status open_pool(const weft_compiler *compiler, guarded_pool *guarded, weft_error *error) {
  if (guarded->pool)
    return WEFT_OK;
  return compile_pool_create(compiler->executable, compiler->timeout, &guarded->level, &guarded->pool, error);
}

static void close_pool(guarded_pool *guarded) {
  compile_pool_destroy(guarded->pool);
  uv_mutex_destroy(&guarded->lock);
}

/* A pool that is in use has processes already. */
static void warm_up(const weft_compiler *compiler, guarded_pool *guarded, uint32_t jobs) {
  if (uv_mutex_trylock(&guarded->lock) != 0)
    return;
  if (open_pool(compiler, guarded, NULL) == WEFT_OK)
    compile_pool_warm_up(guarded->pool, jobs);
  uv_mutex_unlock(&guarded->lock);
}

void weft_compiler_warm_up(weft_compiler *compiler) {
  warm_up(compiler, &compiler->preprocessor, 1);
  warm_up(compiler, &compiler->compilers, 1);
}

void weft_compiler_destroy(weft_compiler *compiler) {
  if (!compiler || --compiler->references)
    return;
  close_pool(&compiler->compilers);
  close_pool(&compiler->preprocessor);
  memory_cache_clear(&compiler->memory);
  uv_mutex_destroy(&compiler->memory_lock);
  free(compiler);
}

uint64_t weft_compiler_count(const weft_compiler *compiler) {
  return atomic_load(&compiler->compiled);
}

static uint64_t key_of(const weft_compiler *compiler, const program_request *request) {
  compile_job job = {.request = request, .front_ends = &compiler->front_ends};
  return compile_job_key(&job, compiler->identity);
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
  void *serialized = found ? NULL : disk_cache_find(&compiler->disk, key, &bytes);
  if (serialized && (found = program_deserialize(serialized, bytes)))
    remember(compiler, key, found);
  free(serialized);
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
  if (!job->result)
    return;
  missed->request->program = program_deserialize(job->result, job->result_bytes);
  if (missed->request->program) {
    atomic_fetch_add(&compiler->compiled, 1);
    remember(compiler, missed->key, missed->request->program);
    disk_cache_add(&compiler->disk, missed->key, job->result, job->result_bytes);
  } else {
    error_set(job->error, WEFT_IO, NOWHERE, "cannot read the answer of %s; reinstall Weft",
              compiler->executable);
  }
  free(job->result);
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
  TRY(open_pool(compiler, &compiler->compilers, error));

  qsort(misses, count, sizeof *misses, by_key);
  uint32_t job_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (i > 0 && misses[i].key == misses[i - 1].key)
      continue;
    misses[i].job = &jobs[job_count++];
    *misses[i].job = (compile_job){.request = misses[i].request,
                                   .front_ends = &compiler->front_ends,
                                   .error = &misses[i].request->error};
  }
  compile_pool_run(compiler->compilers.pool, jobs, job_count);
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
  compiler->foreseen = 0;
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
    uv_mutex_lock(&compiler->compilers.lock);
    broken = compile(compiler, &scratch, misses.items, misses.count, &error) != WEFT_OK;
    uv_mutex_unlock(&compiler->compilers.lock);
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
  return compiler->compilers.level;
}

/* A process costs more to start than fifty texts do to preprocess, so an idle compiler's will do, unless its
 * priority could keep the host waiting. */
static guarded_pool *lock_a_preprocessor(weft_compiler *compiler) {
  guarded_pool *compilers = &compiler->compilers;
  if (uv_mutex_trylock(&compilers->lock) == 0) {
    if (compilers->level == WEFT_LEVEL_NORMAL)
      return compilers;
    uv_mutex_unlock(&compilers->lock);
  }
  uv_mutex_lock(&compiler->preprocessor.lock);
  return &compiler->preprocessor;
}

/* Each text will most likely have to be compiled, so a process for that starts meanwhile. */
static weft_status preprocess(weft_compiler *compiler, compile_job *job) {
  warm_up(compiler, &compiler->compilers, ++compiler->foreseen);
  guarded_pool *guarded = lock_a_preprocessor(compiler);
  if (open_pool(compiler, guarded, job->error) == WEFT_OK)
    compile_pool_run(guarded->pool, job, 1);
  uv_mutex_unlock(&guarded->lock);
  return job->result ? WEFT_OK : job->error->code;
}

weft_status weft_compiler_preprocess(weft_compiler *compiler, const weft_preprocess_desc *desc, char **text,
                                     weft_error *error) {
  *text = NULL;
  if ((uint32_t)desc->stage >= STAGE_COUNT || !desc->text_count || !desc->texts[0])
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "preprocessing needs a stage and a text");
  weft_error problem;
  compile_job job = {.preprocess = desc, .error = &problem};
  uint64_t key = compile_job_key(&job, compiler->identity);
  job.result = disk_cache_find(&compiler->disk, key, &job.result_bytes);
  if (!job.result) {
    if (preprocess(compiler, &job) != WEFT_OK)
      return error_copy(error, &problem);
    disk_cache_add(&compiler->disk, key, job.result, job.result_bytes);
  }
  *text = job.result;
  return WEFT_OK;
}
