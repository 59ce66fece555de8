#include "media/ffmpeg/write/queue.h"

#include "base/clock.h"

#include <pthread.h>

/* An encoder cannot tell how it is getting on, and a slow one may take minutes over its last frames. */
enum { DEPTH = 4, PATIENCE_SECONDS = 3600, FAREWELL_SECONDS = 30 };

struct frame_queue {
  frame_taker *take;
  void *context;
  const char *name;
  uv_thread_t thread;
  bool has_thread;

  uv_mutex_t lock;
  uv_cond_t changed;
  AVFrame *frames[DEPTH];
  uint64_t added, taken;
  bool is_ended, is_dropped, is_done;
  weft_error failure; /* the thread's own until it is done */
};

/* The next frame, or NULL once there will be no more. */
static AVFrame *await_frame(frame_queue *self, bool *is_dropped) {
  uv_mutex_lock(&self->lock);
  while (self->taken == self->added && !self->is_ended)
    uv_cond_wait(&self->changed, &self->lock);
  AVFrame *frame = self->taken < self->added ? self->frames[self->taken % DEPTH] : NULL;
  *is_dropped = self->is_dropped;
  uv_mutex_unlock(&self->lock);
  return frame;
}

static void take_frames(void *argument) {
  frame_queue *self = argument;
  for (bool is_done = false; !is_done;) {
    bool is_dropped;
    AVFrame *frame = await_frame(self, &is_dropped);
    is_done = is_dropped || self->take(self->context, frame, &self->failure) != WEFT_OK || !frame;
    if (frame)
      av_frame_unref(frame);
    uv_mutex_lock(&self->lock);
    self->taken += frame != NULL;
    self->is_done = is_done;
    uv_cond_broadcast(&self->changed);
    uv_mutex_unlock(&self->lock);
  }
}

weft_status queue_create(frame_taker *take, void *context, const char *name, frame_queue **queue,
                         weft_error *error) {
  frame_queue *self = calloc(1, sizeof *self);
  if (!self || uv_mutex_init(&self->lock) || uv_cond_init(&self->changed)) {
    free(self);
    return fail_memory(error);
  }
  *queue = self;
  self->take = take;
  self->context = context;
  self->name = name;
  for (int i = 0; i < DEPTH; i++)
    if (!(self->frames[i] = av_frame_alloc()))
      return fail_memory(error);
  self->has_thread = uv_thread_create(&self->thread, take_frames, self) == 0;
  return self->has_thread ? WEFT_OK : fail_threads(error);
}

/* Under the lock: waits until the thread is done, or at most `most` frames are queued. The deadline moves on
 * with each frame that is taken. */
static weft_status await_thread(frame_queue *self, int64_t most, double seconds, weft_error *error) {
  while (!self->is_done && (int64_t)(self->added - self->taken) > most)
    if (!clock_wait_until(&self->changed, &self->lock, clock_seconds() + seconds))
      return fail(error, WEFT_TIMEOUT, NOWHERE, "the encoder of \"%s\" has taken no frame for %g seconds",
                  self->name, seconds);
  return self->is_done && self->failure.code ? error_copy(error, &self->failure) : WEFT_OK;
}

weft_status queue_add(frame_queue *self, AVFrame *frame, weft_error *error) {
  uv_mutex_lock(&self->lock);
  weft_status status = await_thread(self, DEPTH - 1, PATIENCE_SECONDS, error);
  if (status == WEFT_OK)
    av_frame_move_ref(self->frames[self->added++ % DEPTH], frame);
  uv_cond_broadcast(&self->changed);
  uv_mutex_unlock(&self->lock);
  return status;
}

static void end(frame_queue *self, bool drops) {
  uv_mutex_lock(&self->lock);
  self->is_ended = true;
  self->is_dropped = drops;
  uv_cond_broadcast(&self->changed);
  uv_mutex_unlock(&self->lock);
}

void queue_end(frame_queue *self) {
  end(self, false);
}

static weft_status await_end(frame_queue *self, double seconds, weft_error *error) {
  uv_mutex_lock(&self->lock);
  weft_status status = await_thread(self, -1, seconds, error);
  uv_mutex_unlock(&self->lock);
  return status;
}

weft_status queue_finish(frame_queue *self, weft_error *error) {
  end(self, false);
  return await_end(self, PATIENCE_SECONDS, error);
}

static bool stop_thread(frame_queue *self) {
  end(self, true);
  await_end(self, FAREWELL_SECONDS, NULL);
  uv_mutex_lock(&self->lock);
  bool is_done = self->is_done;
  uv_mutex_unlock(&self->lock);
  if (is_done)
    uv_thread_join(&self->thread);
  else
    pthread_detach(self->thread);
  return is_done;
}

bool queue_destroy(frame_queue *self) {
  if (!self)
    return true;
  if (self->has_thread && !stop_thread(self))
    return false;
  for (int i = 0; i < DEPTH; i++)
    av_frame_free(&self->frames[i]);
  uv_cond_destroy(&self->changed);
  uv_mutex_destroy(&self->lock);
  free(self);
  return true;
}
