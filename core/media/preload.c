#include "media/preload.h"

#include "base/clock.h"
#include "io/file.h"
#include "media/decode.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* How long destroying waits for the thread. One that is stuck in its file is left to clean up by itself. */
#define PATIENCE_SECONDS 2.0

struct weft_preload {
  weft_preload *next;
  atomic_uint references; /* the host's, the thread's, and that of the read which has claimed it */
  uv_sem_t has_ended;
  weft_plane plane; /* with no data unless the file was decoded */
  uint64_t stamp;
  char path[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static weft_preload *unclaimed;

static void release(weft_preload *preload) {
  if (--preload->references)
    return;
  uv_sem_destroy(&preload->has_ended);
  free(preload->plane.data);
  free(preload);
}

static void decode(weft_preload *preload) {
  decoding job = {.path = preload->path};
  if (decode_file(&job) != WEFT_OK)
    return;
  weft_plane plane = {
      .width = job.info.width, .height = job.info.height, .layers = 1, .format = job.info.format};
  plane.bytes = weft_format_bytes(plane.format, plane.width, plane.height);
  plane.data = malloc(plane.bytes);
  job.into = &plane;
  if (decode_file(&job) != WEFT_OK) {
    free(plane.data);
    return;
  }
  preload->plane = plane;
  preload->stamp = job.info.stamp;
}

static void *work(void *argument) {
  weft_preload *preload = argument;
  decode(preload);
  /* Once for a read, and once for the host. */
  uv_sem_post(&preload->has_ended);
  uv_sem_post(&preload->has_ended);
  release(preload);
  return NULL;
}

weft_preload *weft_preload_create(const char *path) {
  size_t path_bytes = strlen(path) + 1;
  weft_preload *preload = calloc(1, sizeof *preload + path_bytes);
  if (!preload || uv_sem_init(&preload->has_ended, 0)) {
    free(preload);
    return NULL;
  }
  memcpy(preload->path, path, path_bytes);
  preload->references = 2;
  pthread_t thread;
  if (pthread_create(&thread, NULL, work, preload)) {
    preload->references--;
    release(preload);
    return NULL;
  }
  pthread_detach(thread);
  pthread_mutex_lock(&lock);
  preload->next = unclaimed;
  unclaimed = preload;
  pthread_mutex_unlock(&lock);
  return preload;
}

void weft_preload_destroy(weft_preload *preload) {
  if (!preload)
    return;
  pthread_mutex_lock(&lock);
  weft_preload **link = &unclaimed;
  while (*link && *link != preload)
    link = &(*link)->next;
  if (*link)
    *link = preload->next;
  pthread_mutex_unlock(&lock);
  /* A process that ended meanwhile would destroy the codecs' tables under the thread. */
  clock_await(&preload->has_ended, PATIENCE_SECONDS);
  release(preload);
}

static weft_preload *claim(const char *path) {
  pthread_mutex_lock(&lock);
  weft_preload **link = &unclaimed;
  while (*link && strcmp((*link)->path, path) != 0)
    link = &(*link)->next;
  weft_preload *preload = *link;
  if (preload) {
    *link = preload->next;
    preload->references++;
  }
  pthread_mutex_unlock(&lock);
  return preload;
}

bool preload_take(const char *path, const weft_plane *into) {
  weft_preload *preload = claim(path);
  if (!preload)
    return false;
  uv_sem_wait(&preload->has_ended);
  weft_plane *held = &preload->plane;
  bool fits = held->data && into->data && into->width == held->width && into->height == held->height &&
              into->format == held->format && into->bytes >= held->bytes &&
              preload->stamp == file_stamp_at(path);
  if (fits) {
    held->space = into->space;
    weft_plane_convert(held, into);
  }
  free(held->data);
  held->data = NULL;
  release(preload);
  return fits;
}
