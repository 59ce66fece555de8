#include "shader/pool.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/number.h"
#include "base/priority.h"
#include "shader/wire.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

/* A start costs as much as fifty compiles, so more processes than this would never pay. */
enum { MAX_WORKERS = 16, START_SECONDS = 30 };

/* A process measures its own CPU time, so a busy machine fails no shader. But one that has had less than
 * this share of a core, over that many times its limit, is given up. */
enum { PATIENCE = 30 };

typedef struct worker {
  compile_pool *pool;
  uv_process_t process;
  uv_poll_t poll;
  uv_timer_t timer;
  int open_handles; /* the worker is freed with the last */
  int socket;
  bool ready, late;
  compile_job *job;
  char *request;
  size_t request_bytes, sent;
  wire_reply reply;
  char *payload;
  size_t received; /* of the reply and its payload together */
} worker;

struct compile_pool {
  uv_loop_t loop;
  const char *executable;
  double timeout;
  weft_level level, *granted;
  worker *workers[MAX_WORKERS];
  uint32_t worker_count;
  uint32_t limit;          /* of workers in this run; each that cannot start lowers it */
  const char *start_error; /* why the last of those could not */
  compile_job *jobs;
  uint32_t job_count, started, finished;
};

static void finish_job(worker *self) {
  self->pool->finished += self->job != NULL;
  if (self->job)
    self->job->time.end = clock_seconds();
  self->job = NULL;
  free(self->request);
  free(self->payload);
  self->request = self->payload = NULL;
  self->request_bytes = self->sent = self->received = 0;
}

static void on_closed(uv_handle_t *handle) {
  worker *self = handle->data;
  if (--self->open_handles > 0)
    return;
  close(self->socket);
  free(self);
}

static void close_worker(worker *self) {
  uv_handle_t *handles[] = {(void *)&self->process, (void *)&self->poll, (void *)&self->timer};
  for (size_t i = 0; i < COUNT_OF(handles); i++) {
    if (handles[i]->loop) {
      handles[i]->data = self;
      self->open_handles++;
      uv_close(handles[i], on_closed);
    }
  }
}

static void note_failed_start(compile_pool *pool, const char *why) {
  pool->start_error = why;
  pool->limit = pool->worker_count;
}

static void blame_job(const worker *self, int signal) {
  if (signal == SIGPROF)
    error_set(self->job->error, WEFT_SHADER, NOWHERE,
              "the shader took more than %g seconds of CPU time to compile; look for a runaway macro, "
              "simplify it, or raise the timeout",
              self->pool->timeout);
  else if (self->late)
    error_set(self->job->error, WEFT_TIMEOUT, NOWHERE,
              "the shader compiler has hardly run for %g seconds; lighten the machine's load, or raise the "
              "`compile` priority",
              PATIENCE * self->pool->timeout);
  else
    error_set(self->job->error, WEFT_SHADER, NOWHERE,
              "the compiler crashed on this shader (%s); look for a huge expression or array, or a name "
              "that is declared twice",
              signal ? strsignal(signal) : "it exited");
}

/* Every end of a worker comes through here. */
static void on_exited(uv_process_t *process, int64_t status, int signal) {
  (void)status;
  worker *self = process->data;
  compile_pool *pool = self->pool;
  for (uint32_t i = 0; i < pool->worker_count; i++)
    if (pool->workers[i] == self)
      pool->workers[i] = pool->workers[--pool->worker_count];
  if (self->job)
    blame_job(self, signal);
  else if (!self->ready)
    note_failed_start(pool, "it ended before it was ready");
  finish_job(self);
  close_worker(self);
}

static void kill_worker(worker *self) {
  uv_poll_stop(&self->poll);
  uv_timer_stop(&self->timer);
  uv_process_kill(&self->process, SIGKILL);
}

static bool is_dying(const worker *self) {
  return !uv_is_active((const uv_handle_t *)&self->poll);
}

static void on_late(uv_timer_t *timer) {
  worker *self = timer->data;
  self->late = true;
  kill_worker(self);
}

static void set_deadline(worker *self, double seconds) {
  uv_update_time(&self->pool->loop);
  uv_timer_start(&self->timer, on_late, (uint64_t)(MIN(seconds, 1e9) * 1000) + 1, 0);
}

static bool accept_reply(worker *self) {
  compile_job *job = self->job;
  if (job && self->reply.status == WEFT_OK) {
    job->result = self->payload;
    job->result_bytes = self->reply.bytes;
    self->payload = NULL;
  } else if (job && self->reply.bytes == sizeof(weft_error)) {
    memcpy(job->error, self->payload, sizeof(weft_error));
  } else if (self->ready) {
    return false;
  }
  self->ready = true;
  uv_timer_stop(&self->timer);
  finish_job(self);
  return true;
}

static bool may_retry(ssize_t result) {
  return result < 0 && (errno == EAGAIN || errno == EINTR);
}

static bool receive_some(worker *self) {
  const size_t head = sizeof self->reply;
  bool in_head = self->received < head;
  char *into = in_head ? (char *)&self->reply + self->received : self->payload + (self->received - head);
  ssize_t got = recv(self->socket, into, head + (in_head ? 0 : self->reply.bytes) - self->received, 0);
  if (got <= 0)
    return may_retry(got);
  self->received += (size_t)got;
  if (self->received == head)
    self->payload = self->reply.bytes <= WIRE_MAX_BYTES ? malloc(self->reply.bytes + 1) : NULL;
  if (self->received < head)
    return true;
  return self->payload && (self->received < head + self->reply.bytes || accept_reply(self));
}

static void on_socket(uv_poll_t *poll, int status, int events);

/* Not uv_write, which would raise SIGPIPE in the host if the worker had died. */
static bool send_some(worker *self) {
  ssize_t sent =
      send(self->socket, self->request + self->sent, self->request_bytes - self->sent, MSG_NOSIGNAL);
  if (sent < 0)
    return may_retry(sent);
  self->sent += (size_t)sent;
  return self->sent < self->request_bytes || uv_poll_start(&self->poll, UV_READABLE, on_socket) == 0;
}

static void on_socket(uv_poll_t *poll, int status, int events) {
  worker *self = poll->data;
  if (status < 0 || ((events & UV_WRITABLE) && !send_some(self)) ||
      ((events & UV_READABLE) && !receive_some(self)))
    kill_worker(self);
}

static int spawn(worker *self, int their_socket) {
  uv_stdio_container_t stdio = {.flags = UV_INHERIT_FD, .data.fd = their_socket};
  char *args[] = {(char *)self->pool->executable, NULL};
  uv_process_options_t options = {
      .exit_cb = on_exited, .file = args[0], .args = args, .stdio_count = 1, .stdio = &stdio};
  int status = uv_spawn(&self->pool->loop, &self->process, &options);
  if (status == 0)
    *self->pool->granted = priority_take(self->process.pid, self->pool->level);
  return status;
}

static int start_worker(compile_pool *pool) {
  worker *self = calloc(1, sizeof *self);
  int ends[2];
  int status = self ? uv_socketpair(SOCK_STREAM, 0, ends, UV_NONBLOCK_PIPE, 0) : UV_ENOMEM;
  if (status < 0) {
    free(self);
    return status;
  }
  self->pool = pool;
  self->socket = ends[0];
  uv_timer_init(&pool->loop, &self->timer);
  status = uv_poll_init(&pool->loop, &self->poll, self->socket);
  if (status == 0)
    status = spawn(self, ends[1]);
  close(ends[1]);
  if (status < 0) {
    close_worker(self);
    return status;
  }
  self->process.data = self->poll.data = self->timer.data = self;
  pool->workers[pool->worker_count++] = self;
  set_deadline(self, START_SECONDS);
  return uv_poll_start(&self->poll, UV_READABLE, on_socket);
}

static void give_work(compile_pool *pool, worker *self) {
  while (self->ready && !self->job && !is_dying(self) && pool->started < pool->job_count) {
    self->job = &pool->jobs[pool->started++];
    self->job->time = (compile_time){.start = clock_seconds(), .process = self->process.pid};
    self->request = compile_job_encode(self->job, pool->timeout, &self->request_bytes);
    if (self->request) {
      set_deadline(self, PATIENCE * pool->timeout);
      uv_poll_start(&self->poll, UV_READABLE | UV_WRITABLE, on_socket);
    } else {
      finish_job(self);
    }
  }
}

/* Jobs go only to workers that are ready, so that none waits for a slow start while a warm one is free. */
static void dispatch(compile_pool *pool) {
  for (uint32_t i = 0; i < pool->worker_count; i++)
    give_work(pool, pool->workers[i]);
  while (pool->worker_count < MIN(pool->limit, pool->job_count - pool->finished)) {
    int status = start_worker(pool);
    if (status < 0)
      note_failed_start(pool, uv_strerror(status));
  }
  for (; pool->worker_count == 0 && pool->started < pool->job_count; pool->finished++)
    error_set(pool->jobs[pool->started++].error, WEFT_IO, NOWHERE,
              "cannot start the shader compiler %s: %s; check that Weft is fully installed", pool->executable,
              pool->start_error);
}

/* The loop stands still between runs, in which time workers may have become ready, or died. */
static void catch_up(compile_pool *pool) {
  for (uint32_t i = 0; i < pool->worker_count; i++)
    if (!pool->workers[i]->ready)
      set_deadline(pool->workers[i], START_SECONDS);
  uv_run(&pool->loop, UV_RUN_NOWAIT);
}

static uint32_t most_workers(void) {
  return MIN(uv_available_parallelism(), MAX_WORKERS);
}

/* A failure is left for the first job to meet again. */
void compile_pool_warm_up(compile_pool *pool, uint32_t jobs) {
  if (pool->worker_count < jobs && pool->worker_count < most_workers())
    start_worker(pool);
}

void compile_pool_run(compile_pool *pool, compile_job *jobs, uint32_t count) {
  catch_up(pool);
  pool->limit = most_workers();
  pool->jobs = jobs;
  pool->job_count = count;
  pool->started = pool->finished = 0;
  for (dispatch(pool); pool->finished < count; dispatch(pool))
    uv_run(&pool->loop, UV_RUN_ONCE);
}

weft_status compile_pool_create(const char *executable, double timeout, weft_level *level,
                                compile_pool **pool, weft_error *error) {
  compile_pool *made = calloc(1, sizeof *made);
  int status = made ? uv_loop_init(&made->loop) : UV_ENOMEM;
  if (status < 0) {
    free(made);
    return fail(error, WEFT_IO, NOWHERE, "cannot start the shader compiler: %s", uv_strerror(status));
  }
  made->executable = executable;
  made->timeout = timeout;
  made->level = *level;
  made->granted = level;
  *pool = made;
  return WEFT_OK;
}

void compile_pool_destroy(compile_pool *pool) {
  if (!pool)
    return;
  for (uint32_t i = 0; i < pool->worker_count; i++)
    kill_worker(pool->workers[i]);
  uv_run(&pool->loop, UV_RUN_DEFAULT);
  uv_loop_close(&pool->loop);
  free(pool);
}
