#include "media/ffmpeg/flaws.h"

#include <libavutil/avstring.h>
#include <pthread.h>

/* Guards the records of every video. It is taken twice for a frame, and never for long. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int allocate_and_record(AVCodecContext *codec, AVFrame *frame, int flags) {
  flaws *self = codec->opaque;
  pthread_mutex_lock(&lock);
  flaw_record *record = &self->records[self->count % FLAW_RECORDS];
  *record = (flaw_record){.codec = codec, .serial = ++self->count, .is_pending = true};
  pthread_mutex_unlock(&lock);
  frame->opaque = record;
  return self->allocate(codec, frame, flags);
}

void flaws_watch(flaws *self, AVCodecContext *codec) {
  self->allocate = codec->get_buffer2;
  codec->get_buffer2 = allocate_and_record;
}

void flaws_forget(flaws *self) {
  pthread_mutex_lock(&lock);
  memset(self->records, 0, sizeof self->records);
  pthread_mutex_unlock(&lock);
  self->is_tainted = false;
  self->has_complained = false;
}

void flaws_note_loss(flaws *self) {
  self->is_tainted = true;
}

/* H.264's decoder also calls it an error when a sound stream refers to what a seek or a cut has left out, or
 * has side data that it cannot read. */
static bool tells_of_pixels(const AVCodecContext *codec, int level, const char *format) {
  if (av_strstart(format, "concealing", NULL))
    return true;
  return level <= AV_LOG_ERROR &&
         (codec->codec_id != AV_CODEC_ID_H264 || av_strstart(format, "error while decoding", NULL));
}

static flaw_record *latest_of(flaws *self, const AVCodecContext *codec) {
  flaw_record *latest = NULL;
  for (flaw_record *each = self->records; each < self->records + FLAW_RECORDS; each++)
    if (each->codec == codec && (!latest || each->serial > latest->serial))
      latest = each;
  return latest;
}

void flaws_hear(const AVCodecContext *codec, int level, const char *format) {
  if (codec->get_buffer2 != allocate_and_record)
    return;
  flaws *self = codec->opaque;
  if (level <= AV_LOG_ERROR)
    self->has_complained = true;
  pthread_mutex_lock(&lock);
  flaw_record *record = tells_of_pixels(codec, level, format) ? latest_of(self, codec) : NULL;
  if (record && record->is_pending)
    record->is_flawed = true;
  pthread_mutex_unlock(&lock);
}

/* Whether the frame is flawed, or one that was decoded before it and is shown after it, as those are that a
 * B-frame is predicted from. What is still pending from before a key frame will never be shown. */
static bool settle(flaws *self, flaw_record *own, bool is_key) {
  bool is_flawed = own->is_flawed;
  own->is_pending = false;
  for (flaw_record *each = self->records; each < self->records + FLAW_RECORDS; each++)
    if (each->is_pending && each->serial < own->serial) {
      each->is_pending = !is_key;
      is_flawed |= each->is_flawed && !is_key;
    }
  return is_flawed;
}

bool flaws_judge(flaws *self, const AVFrame *frame) {
  bool is_key = is_key_frame(frame);
  pthread_mutex_lock(&lock);
  bool is_flawed = frame->opaque && settle(self, frame->opaque, is_key);
  pthread_mutex_unlock(&lock);
  is_flawed |= frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT;
  if (is_key)
    self->is_tainted = false;
  if (is_flawed && frame->pict_type != AV_PICTURE_TYPE_B)
    self->is_tainted = true;
  return is_flawed || self->is_tainted;
}
