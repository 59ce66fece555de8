#include "media/video_pipe.h"

#include "base/clock.h"
#include "base/number.h"
#include "io/file.h"
#include "media/piped_video.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { AHEAD = 3, RING = WEFT_PIPE_HISTORY + 1 + AHEAD };

struct video_pipe {
  char path[PATH_MAX];
  uint64_t stamp;
  inlet inlet;
  piped_video video;
  uv_thread_t thread;
  bool has_thread;

  /* Under the lock. */
  video_pipe *next;
  uint32_t references;
  video_frame frames[RING]; /* by number, in a circle; the next to come is the thread's alone */
  int64_t count;
  int64_t wanted; /* the highest number that anyone has asked for */
  pipe_claim *claims;
  bool has_ended;
  weft_error failure; /* that has ended it */
};

/* One for all pipes, which are few. Every change is announced to every waiter. */
static uv_mutex_t lock;
static uv_cond_t changed;
static bool has_lock;
static video_pipe *pipes;

static void make_lock(void) {
  has_lock = uv_mutex_init(&lock) == 0 && uv_cond_init(&changed) == 0;
}

static void announce_and_unlock(void) {
  uv_cond_broadcast(&changed);
  uv_mutex_unlock(&lock);
}

/* ---- The thread ---- */

static bool may_read(const video_pipe *self) {
  for (const pipe_claim *each = self->claims; each; each = each->next)
    if (self->count >= RING && each->number == self->count - RING)
      return false;
  return self->count - AHEAD <= self->wanted;
}

/* False at the end. */
static bool read_next(video_pipe *self, weft_error *error) {
  uv_mutex_lock(&lock);
  while (!self->inlet.is_stopped && !may_read(self))
    uv_cond_wait(&changed, &lock);
  int64_t number = self->count;
  uv_mutex_unlock(&lock);
  video_frame *frame = &self->frames[number % RING];
  if (self->inlet.is_stopped || piped_video_read(&self->video, number, frame, error) || !frame->memory)
    return false;
  uv_mutex_lock(&lock);
  self->count++;
  announce_and_unlock();
  return true;
}

static void read_all(void *argument) {
  video_pipe *self = argument;
  weft_error error = {0};
  if (piped_video_open(&self->video, self->path, &self->inlet, &error) == WEFT_OK)
    while (read_next(self, &error))
      continue;
  if (!error.code && !self->count)
    error_set(&error, WEFT_BAD_FILE, NOWHERE,
              "\"%s\" has ended before its first frame; check what writes to it", self->path);
  uv_mutex_lock(&lock);
  self->failure = error;
  self->has_ended = true;
  announce_and_unlock();
}

/* ---- Sharing ---- */

static void destroy(video_pipe *self) {
  if (self->has_thread)
    uv_thread_join(&self->thread);
  piped_video_close(&self->video, self->frames, RING);
  inlet_close(&self->inlet);
  free(self);
}

static weft_status start(video_pipe *self, const char *path, const struct stat *status, weft_error *error) {
  snprintf(self->path, sizeof self->path, "%s", path);
  self->stamp = file_stamp(status);
  TRY(inlet_open(&self->inlet, path, status, error));
  self->has_thread = uv_thread_create(&self->thread, read_all, self) == 0;
  return self->has_thread ? WEFT_OK : fail_threads(error);
}

static weft_status find_or_start(const char *path, const struct stat *status, video_pipe **found,
                                 weft_error *error) {
  for (*found = pipes; *found; *found = (*found)->next)
    if ((*found)->stamp == file_stamp(status))
      return WEFT_OK;
  video_pipe *made = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  weft_status started = start(made, path, status, error);
  if (started != WEFT_OK) {
    destroy(made);
    return started;
  }
  made->next = pipes;
  *found = pipes = made;
  return WEFT_OK;
}

weft_status video_pipe_take(const char *path, video_pipe **taken, weft_error *error) {
  static uv_once_t once = UV_ONCE_INIT;
  struct stat status;
  *taken = NULL;
  if (stat(path, &status) != 0)
    return file_failed(path, error);
  uv_once(&once, make_lock);
  if (!has_lock)
    return fail_memory(error);
  uv_mutex_lock(&lock);
  weft_status found = find_or_start(path, &status, taken, error);
  if (*taken)
    (*taken)->references++;
  uv_mutex_unlock(&lock);
  return found;
}

void video_pipe_return(video_pipe *self) {
  if (!self)
    return;
  uv_mutex_lock(&lock);
  bool is_last = --self->references == 0;
  if (is_last) {
    video_pipe **link = &pipes;
    while (*link != self)
      link = &(*link)->next;
    *link = self->next;
    self->inlet.is_stopped = true;
  }
  announce_and_unlock();
  if (is_last)
    destroy(self);
}

/* ---- Frames ---- */

static void want(video_pipe *self, int64_t number) {
  self->wanted = MAX(self->wanted, number);
  uv_cond_broadcast(&changed);
}

static bool is_settled(const video_pipe *self, int64_t number) {
  return self->has_ended || number < self->count;
}

/* A failure spoils none of the frames before it. */
static weft_status outcome(const video_pipe *self, int64_t number, weft_error *error) {
  return self->failure.code && number >= self->count ? error_copy(error, &self->failure) : WEFT_OK;
}

weft_status video_pipe_await(video_pipe *self, int64_t number, double seconds, weft_video_arrivals *arrivals,
                             weft_error *error) {
  double deadline = clock_seconds() + seconds;
  uv_mutex_lock(&lock);
  want(self, number);
  while (!is_settled(self, number) && clock_seconds() < deadline)
    clock_wait_until(&changed, &lock, deadline);
  *arrivals = (weft_video_arrivals){self->count, self->has_ended && !self->failure.code};
  weft_status status = outcome(self, number, error);
  uv_mutex_unlock(&lock);
  return status;
}

const weft_video_facts *video_pipe_facts(const video_pipe *self) {
  return &self->video.reader.facts;
}

const char *video_pipe_coder(const video_pipe *self) {
  return self->video.reader.decoder ? "software" : "none";
}

void video_pipe_claim(video_pipe *self, pipe_claim *claim, int64_t number) {
  uv_mutex_lock(&lock);
  int64_t reached = self->has_ended ? MIN(self->wanted, self->count - 1) : self->wanted;
  *claim =
      (pipe_claim){.number = number, .is_late = number < reached - WEFT_PIPE_HISTORY, .next = self->claims};
  self->claims = claim;
  want(self, number);
  uv_mutex_unlock(&lock);
}

void video_pipe_cancel(pipe_claim *claim) {
  uv_mutex_lock(&lock);
  claim->is_cancelled = true;
  announce_and_unlock();
}

void video_pipe_unclaim(video_pipe *self, pipe_claim *claim) {
  uv_mutex_lock(&lock);
  pipe_claim **link = &self->claims;
  while (*link != claim)
    link = &(*link)->next;
  *link = claim->next;
  announce_and_unlock();
}

/* How much has been read ahead is chance, so only a pipe that has been asked for more than it has counts as
 * cut. */
static weft_status find_frame(const video_pipe *self, const pipe_claim *claim, video_frame *frame,
                              weft_error *error) {
  if (claim->is_cancelled)
    return fail(error, WEFT_IO, NOWHERE, "the run is closing");
  TRY(outcome(self, claim->number, error));
  int64_t number = MIN(claim->number, self->count - 1);
  if (claim->is_late)
    return fail(
        error, WEFT_BAD_VALUE, NOWHERE,
        "\"%s\" is a pipe, and cannot go back to frame %lld from frame %lld; save the video as a file",
        self->path, (long long)number, (long long)MIN(self->wanted, self->count - 1));
  *frame = self->frames[number % RING];
  if (self->has_ended && self->video.is_cut && number == self->count - 1 && self->wanted > number)
    frame->damage = (video_damage){DAMAGE_CUT, number};
  return WEFT_OK;
}

weft_status video_pipe_copy(video_pipe *self, const pipe_claim *claim, void *to, video_damage *damage,
                            weft_error *error) {
  video_frame frame;
  uv_mutex_lock(&lock);
  while (!claim->is_cancelled && !is_settled(self, claim->number))
    uv_cond_wait(&changed, &lock);
  weft_status status = find_frame(self, claim, &frame, error);
  uv_mutex_unlock(&lock);
  TRY(status);
  memcpy(to, frame.memory->data, self->video.store.frame_bytes);
  *damage = frame.damage;
  return WEFT_OK;
}
