#include "media/ffmpeg/sound_tap.h"

#include <pthread.h>
#include <sys/stat.h>

/* That is minutes of stereo, and a writer is only a few frames behind. */
enum { MOST_PACKETS = 1 << 15, MOST_BYTES = 64 << 20 };

struct sound_tap {
  dev_t device;
  ino_t inode;
  bool may_jump;
  AVFormatContext *streams; /* the `id` of each is its index in the pipe */

  /* Under the lock. */
  sound_tap *next;
  uint32_t references;
  double origin;
  double *reached; /* by stream: the time at which its latest packet ends */
  bool has_ended;
  int64_t first, count, bytes;
  AVPacket *packets[MOST_PACKETS]; /* from `first` up to `count`, in a circle */
};

/* One for all pipes, which are few. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sound_tap *taps;

/* ---- Sharing ---- */

static int copy_stream(const AVStream *from, AVFormatContext *to) {
  AVStream *copy = avformat_new_stream(to, NULL);
  if (!copy)
    return AVERROR(ENOMEM);
  copy->id = from->index;
  copy->time_base = from->time_base;
  copy->disposition = from->disposition;
  AV_TRY(av_dict_copy(&copy->metadata, from->metadata, 0));
  return avcodec_parameters_copy(copy->codecpar, from->codecpar);
}

static int fill(sound_tap *self, const char *path, const AVFormatContext *from) {
  struct stat status;
  if (stat(path, &status) != 0)
    return AVERROR(errno);
  self->device = status.st_dev;
  self->inode = status.st_ino;
  self->may_jump = from->iformat->flags & AVFMT_TS_DISCONT;
  self->streams = avformat_alloc_context();
  self->reached = calloc(from->nb_streams, sizeof *self->reached);
  if (!self->streams || !self->reached)
    return AVERROR(ENOMEM);
  for (unsigned i = 0; i < from->nb_streams; i++) {
    self->reached[i] = -INFINITY;
    AV_TRY(is_sound(from->streams[i]) ? copy_stream(from->streams[i], self->streams) : 0);
  }
  return 0;
}

int tap_create(const char *path, const AVFormatContext *from, sound_tap **tap) {
  sound_tap *self = *tap = calloc(1, sizeof *self);
  if (!self)
    return AVERROR(ENOMEM);
  self->references = 1;
  AV_TRY(fill(self, path, from));
  pthread_mutex_lock(&lock);
  self->next = taps;
  taps = self;
  pthread_mutex_unlock(&lock);
  return 0;
}

sound_tap *tap_find(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0)
    return NULL;
  pthread_mutex_lock(&lock);
  sound_tap *found = taps;
  while (found && (found->device != status.st_dev || found->inode != status.st_ino))
    found = found->next;
  if (found)
    found->references++;
  pthread_mutex_unlock(&lock);
  return found;
}

static void drop_oldest(sound_tap *self) {
  AVPacket **oldest = &self->packets[self->first++ % MOST_PACKETS];
  self->bytes -= *oldest ? (*oldest)->size : 0;
  av_packet_free(oldest);
}

static bool unlist_if_unused(sound_tap *self) {
  pthread_mutex_lock(&lock);
  bool is_unused = --self->references == 0;
  sound_tap **link = &taps;
  while (*link && *link != self)
    link = &(*link)->next;
  if (is_unused && *link)
    *link = self->next;
  pthread_mutex_unlock(&lock);
  return is_unused;
}

void tap_release(sound_tap *self) {
  if (!self || !unlist_if_unused(self))
    return;
  while (self->first < self->count)
    drop_oldest(self);
  avformat_free_context(self->streams);
  free(self->reached);
  free(self);
}

const AVFormatContext *tap_streams(const sound_tap *self) {
  return self->streams;
}

bool tap_may_jump(const sound_tap *self) {
  return self->may_jump;
}

void tap_set_origin(sound_tap *self, double seconds) {
  pthread_mutex_lock(&lock);
  self->origin = seconds;
  pthread_mutex_unlock(&lock);
}

double tap_origin(const sound_tap *self) {
  pthread_mutex_lock(&lock);
  double origin = self->origin;
  pthread_mutex_unlock(&lock);
  return origin;
}

/* ---- Packets ---- */

static const AVStream *stream_of(const sound_tap *self, const AVPacket *packet) {
  for (unsigned i = 0; i < self->streams->nb_streams; i++)
    if (self->streams->streams[i]->id == packet->stream_index)
      return self->streams->streams[i];
  return NULL;
}

/* One that there is no memory for leaves an empty place, which its reader takes for damage. */
void tap_add(sound_tap *self, const AVPacket *packet) {
  const AVStream *stream = stream_of(self, packet);
  if (!stream)
    return;
  AVPacket *copy = av_packet_clone(packet);
  pthread_mutex_lock(&lock);
  while (self->count - self->first == MOST_PACKETS || self->bytes > MOST_BYTES)
    drop_oldest(self);
  self->packets[self->count++ % MOST_PACKETS] = copy;
  self->bytes += copy ? copy->size : 0;
  if (packet->pts != AV_NOPTS_VALUE)
    self->reached[stream->index] =
        ((double)packet->pts + (double)packet->duration) * av_q2d(stream->time_base);
  pthread_mutex_unlock(&lock);
}

void tap_end(sound_tap *self) {
  pthread_mutex_lock(&lock);
  self->has_ended = true;
  pthread_mutex_unlock(&lock);
}

bool tap_reaches(const sound_tap *self, double seconds) {
  bool reaches = true;
  pthread_mutex_lock(&lock);
  for (unsigned i = 0; i < self->streams->nb_streams; i++)
    reaches &= self->reached[i] >= seconds;
  pthread_mutex_unlock(&lock);
  return reaches;
}

static int next_packet(const sound_tap *self, const AVStream *stream, int64_t *cursor, AVPacket *packet) {
  bool follows_loss = *cursor < self->first;
  for (*cursor = MAX(*cursor, self->first); *cursor < self->count;) {
    const AVPacket *kept = self->packets[(*cursor)++ % MOST_PACKETS];
    follows_loss |= !kept;
    if (kept && kept->stream_index == stream->id) {
      AV_TRY(av_packet_ref(packet, kept));
      packet->flags |= follows_loss ? AV_PKT_FLAG_CORRUPT : 0;
      return 0;
    }
  }
  return self->has_ended ? AVERROR_EOF : AVERROR(EAGAIN);
}

int tap_read(sound_tap *self, const AVStream *stream, int64_t *cursor, AVPacket *packet) {
  pthread_mutex_lock(&lock);
  int result = next_packet(self, stream, cursor, packet);
  pthread_mutex_unlock(&lock);
  return result;
}
