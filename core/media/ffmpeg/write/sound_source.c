/* Reading the packets of a file's sound, and where they lie in time. */
#include "media/ffmpeg/write/sound.h"

#include <libavutil/parseutils.h>
#include <sys/stat.h>

/* Matroska keeps times to the millisecond. */
#define ROUNDING_SECONDS 0.0015

static double start_of(const AVStream *stream) {
  return stream->start_time == AV_NOPTS_VALUE ? 0 : (double)stream->start_time * av_q2d(stream->time_base);
}

static int count_in_pipe(const char *path) {
  sound_tap *tap = tap_find(path);
  int count = tap ? (int)tap_streams(tap)->nb_streams : AVERROR(ESPIPE);
  tap_release(tap);
  return count;
}

static int count_in_file(const char *path) {
  AVFormatContext *format = NULL;
  int result = open_input(path, &format);
  int count = result < 0 && result != AVERROR_STREAM_NOT_FOUND ? result : 0;
  for (unsigned i = 0; count >= 0 && i < format->nb_streams; i++)
    count += is_sound(format->streams[i]);
  avformat_close_input(&format);
  return count;
}

int count_sounds(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && !S_ISREG(status.st_mode) ? count_in_pipe(path) : count_in_file(path);
}

static int open_in_pipe(sound_source *self) {
  const AVFormatContext *sounds = tap_streams(self->tap);
  if (self->place >= sounds->nb_streams)
    return AVERROR_STREAM_NOT_FOUND;
  self->stream = sounds->streams[self->place];
  self->origin = tap_origin(self->tap);
  self->may_jump = tap_may_jump(self->tap);
  return 0;
}

/* The cover of an album is no picture that its sound could be in step with. */
static int open_in_file(sound_source *self) {
  int picture = open_input(self->path, &self->format);
  if (picture < 0 && picture != AVERROR_STREAM_NOT_FOUND)
    return picture;
  if (picture >= 0 && !(self->format->streams[picture]->disposition & AV_DISPOSITION_ATTACHED_PIC))
    self->picture = self->format->streams[picture];
  for (unsigned i = 0, found = 0; i < self->format->nb_streams; i++) {
    AVStream *stream = self->format->streams[i];
    if (is_sound(stream) && found++ == self->place)
      self->stream = stream;
    else
      stream->discard = AVDISCARD_ALL;
  }
  if (!self->stream)
    return AVERROR_STREAM_NOT_FOUND;
  self->origin = start_of(self->picture ? self->picture : self->stream);
  self->may_jump = self->format->iformat->flags & AVFMT_TS_DISCONT;
  return 0;
}

int source_open(sound_source *self, const char *path, unsigned place) {
  *self = (sound_source){.path = path, .place = place, .tap = tap_find(path)};
  AV_TRY(self->tap ? open_in_pipe(self) : open_in_file(self));
  return (self->packet = av_packet_alloc()) ? 0 : AVERROR(ENOMEM);
}

int source_read(sound_source *self) {
  do {
    av_packet_unref(self->packet);
    if (self->tap)
      return tap_read(self->tap, self->stream, &self->tap_cursor, self->packet);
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
  if (self->tap)
    return false;
  double end = end_of(self, self->stream);
  if (!self->picture)
    return end <= seconds;
  return end_of(self, self->picture) <= seconds + ROUNDING_SECONDS &&
         end <= seconds + SOUND_OVERHANG_SECONDS &&
         start_of(self->stream) >= self->origin - SOUND_OVERHANG_SECONDS;
}

int source_open_decoder(const sound_source *self, AVCodecContext **decoder) {
  const AVCodec *codec = avcodec_find_decoder(self->stream->codecpar->codec_id);
  if (!codec)
    return AVERROR_DECODER_NOT_FOUND;
  if (!(*decoder = avcodec_alloc_context3(codec)))
    return AVERROR(ENOMEM);
  AV_TRY(avcodec_parameters_to_context(*decoder, self->stream->codecpar));
  (*decoder)->pkt_timebase = self->stream->time_base;
  return avcodec_open2(*decoder, codec, NULL);
}

static int decode_all(sound_source *self, AVCodecContext *decoder, AVFrame *frame) {
  for (int64_t latest = AV_NOPTS_VALUE; source_read(self) >= 0; latest = MAX(latest, self->packet->pts)) {
    const AVPacket *packet = self->packet;
    if (packet->flags & AV_PKT_FLAG_CORRUPT || (packet->pts != AV_NOPTS_VALUE && packet->pts < latest))
      return AVERROR_INVALIDDATA;
    int result = packet->size ? avcodec_send_packet(decoder, packet) : 0;
    while (result >= 0)
      result = avcodec_receive_frame(decoder, frame);
    if (result != AVERROR(EAGAIN))
      return result;
  }
  return 0;
}

/* What FFmpeg has no decoder for can only be copied. */
bool source_is_whole(const sound_source *self) {
  sound_source source = {0};
  AVCodecContext *decoder = NULL;
  AVFrame *frame = av_frame_alloc();
  int result = frame ? source_open(&source, self->path, self->place) : AVERROR(ENOMEM);
  if (result >= 0 && (result = source_open_decoder(&source, &decoder)) >= 0)
    result = decode_all(&source, decoder, frame);
  av_frame_free(&frame);
  avcodec_free_context(&decoder);
  source_close(&source);
  return result >= 0 || result == AVERROR_DECODER_NOT_FOUND;
}

void source_close(sound_source *self) {
  av_packet_free(&self->packet);
  avformat_close_input(&self->format);
  tap_release(self->tap);
}
