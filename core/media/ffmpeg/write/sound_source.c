/* Reading the packets of a file's sound, and where they lie in time. */
#include "media/ffmpeg/write/sound.h"

#include <libavutil/parseutils.h>

/* Matroska keeps times to the millisecond. */
#define ROUNDING_SECONDS 0.0015

static double start_of(const AVStream *stream) {
  return stream->start_time == AV_NOPTS_VALUE ? 0 : (double)stream->start_time * av_q2d(stream->time_base);
}

/* A broadcast may list a stream that never comes. */
static bool is_sound(const AVStream *stream) {
  return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && stream->codecpar->sample_rate > 0;
}

int count_sounds(const char *path) {
  AVFormatContext *format = NULL;
  int result = open_input(path, &format);
  int count = result < 0 && result != AVERROR_STREAM_NOT_FOUND ? result : 0;
  for (unsigned i = 0; count >= 0 && i < format->nb_streams; i++)
    count += is_sound(format->streams[i]);
  avformat_close_input(&format);
  return count;
}

/* The cover of an album is no picture that its sound could be in step with. */
int source_open(sound_source *self, const char *path, unsigned place) {
  int picture = open_input(path, &self->format);
  if (picture < 0 && picture != AVERROR_STREAM_NOT_FOUND)
    return picture;
  if (picture >= 0 && !(self->format->streams[picture]->disposition & AV_DISPOSITION_ATTACHED_PIC))
    self->picture = self->format->streams[picture];
  for (unsigned i = 0, found = 0; i < self->format->nb_streams; i++) {
    AVStream *stream = self->format->streams[i];
    if (is_sound(stream) && found++ == place)
      self->stream = stream;
    else
      stream->discard = AVDISCARD_ALL;
  }
  if (!self->stream)
    return AVERROR_STREAM_NOT_FOUND;
  self->origin = start_of(self->picture ? self->picture : self->stream);
  return (self->packet = av_packet_alloc()) ? 0 : AVERROR(ENOMEM);
}

int source_read(sound_source *self) {
  do {
    av_packet_unref(self->packet);
    AV_TRY(av_read_frame(self->format, self->packet));
  } while (self->packet->stream_index != self->stream->index);
  return 0;
}

/* In seconds after the origin; infinite if the file does not say. Matroska says it in a tag. */
static double end_of(const sound_source *self, const AVStream *stream) {
  const AVDictionaryEntry *tag = av_dict_get(stream->metadata, "DURATION", NULL, AV_DICT_IGNORE_SUFFIX);
  int64_t whole = self->format->duration;
  if (stream->duration > 0)
    return start_of(stream) + (double)stream->duration * av_q2d(stream->time_base) - self->origin;
  if (tag)
    av_parse_time(&whole, tag->value, true);
  return whole > 0 ? (double)whole / AV_TIME_BASE - self->origin : INFINITY;
}

bool source_fits(const sound_source *self, double seconds) {
  double end = end_of(self, self->stream);
  if (!self->picture)
    return end <= seconds;
  return end_of(self, self->picture) <= seconds + ROUNDING_SECONDS &&
         end <= seconds + SOUND_OVERHANG_SECONDS &&
         start_of(self->stream) >= self->origin - SOUND_OVERHANG_SECONDS;
}

void source_close(sound_source *self) {
  av_packet_free(&self->packet);
  avformat_close_input(&self->format);
}
