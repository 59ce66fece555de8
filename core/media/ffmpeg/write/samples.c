/* Decoding sound. It is counted from its start and never sought, since many files keep times more coarsely
 * than samples. */
#include "media/ffmpeg/write/sound.h"

#include <libswresample/swresample.h>

/* A block whose time is further than this from the count follows a gap, or overlaps the one before. The times
 * of Vorbis stray by half as much. */
#define JITTER_SECONDS 0.05

/* Times that go back further than this have started again. */
#define OVERLAP_SECONDS 0.5

struct sample_reader {
  sound_source *source;
  const AVCodecContext *encoder;
  double start; /* it moves on by the leap at each joint */
  AVCodecContext *decoder;
  SwrContext *converter;
  AVFrame *decoded;
  AVFrame *block; /* converted, and lying from `block_at` on */
  int64_t block_at, damaged_at;
  bool has_begun, has_failed, is_drained;
};

int samples_create(sound_source *source, const AVCodecContext *encoder, double start,
                   sample_reader **reader) {
  sample_reader *self = *reader = malloc(sizeof *self);
  if (!self)
    return AVERROR(ENOMEM);
  *self = (sample_reader){.source = source,
                          .encoder = encoder,
                          .start = start,
                          .converter = swr_alloc(),
                          .decoded = av_frame_alloc(),
                          .block = av_frame_alloc(),
                          .block_at = -llround(start * encoder->sample_rate),
                          .damaged_at = -1};
  if (!self->converter || !self->decoded || !self->block)
    return AVERROR(ENOMEM);
  return source_open_decoder(source, &self->decoder);
}

/* A packet with no data would end the stream. */
static int send_next(sample_reader *self) {
  const AVPacket *packet = self->source->packet;
  int result = source_read(self->source);
  if (result < 0)
    return result == AVERROR(EAGAIN) ? result : avcodec_send_packet(self->decoder, NULL);
  self->has_failed |= (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
  return packet->size ? avcodec_send_packet(self->decoder, packet) : 0;
}

/* A packet that cannot be decoded is passed over, and leaves a gap. */
static int decode(sample_reader *self) {
  for (;;) {
    int result = avcodec_receive_frame(self->decoder, self->decoded);
    if (result == AVERROR(EAGAIN))
      result = send_next(self);
    else if (result >= 0)
      return result;
    if (result == AVERROR_EOF || result == AVERROR(ENOMEM) || result == AVERROR(EAGAIN))
      return result;
    self->has_failed |= result < 0;
  }
}

/* Where two broadcasts are joined the clock is set anew, and the sound goes on as the picture does. */
static bool is_joint(const sound_source *source, double leap) {
  return source->may_jump && (leap > JUMP_SECONDS || leap < -OVERLAP_SECONDS);
}

/* Moves `block_at` to the decoded frame's own time, if that is the first, follows damage or is far from the
 * count. A first frame within a tick of the origin is at it. */
static void place_block(sample_reader *self) {
  double rate = self->encoder->sample_rate;
  double tick = av_q2d(self->source->stream->time_base);
  if (self->decoded->best_effort_timestamp == AV_NOPTS_VALUE)
    return;
  double time = (double)self->decoded->best_effort_timestamp * tick - self->source->origin;
  if (self->has_begun)
    time -= (double)swr_get_delay(self->converter, self->encoder->sample_rate) / rate;
  else if (tick * self->decoded->sample_rate > 1.5 && fabs(time) < 1.5 * tick)
    time = 0;
  double place = fmin(fmax((time - self->start) * rate, -0x1p60), 0x1p60);
  double leap = (place - (double)self->block_at) / rate;
  if (self->has_begun && is_joint(self->source, leap))
    self->start += leap;
  else if (!self->has_begun || self->has_failed || fabs(leap) > fmax(JITTER_SECONDS, tick))
    self->block_at = llround(place);
}

/* Channels that have no names go to the encoder's in their order. A NULL frame gives what is left over. */
static int convert(sample_reader *self, AVFrame *frame) {
  const AVChannelLayout *layout = &self->encoder->ch_layout;
  self->block->format = self->encoder->sample_fmt;
  self->block->sample_rate = self->encoder->sample_rate;
  AV_TRY(av_channel_layout_copy(&self->block->ch_layout, layout));
  if (frame && frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC) {
    if (frame->ch_layout.nb_channels == layout->nb_channels)
      AV_TRY(av_channel_layout_copy(&frame->ch_layout, layout));
    else
      av_channel_layout_default(&frame->ch_layout, frame->ch_layout.nb_channels);
  }
  if (swr_convert_frame(self->converter, self->block, frame) >= 0)
    return 0;
  /* A stream may change its rate or its channels half way. */
  swr_close(self->converter);
  return swr_convert_frame(self->converter, self->block, frame);
}

/* Damage counts if sound follows it within the video: a stream may well begin or end with half a packet. */
static int next_block(sample_reader *self) {
  self->block_at += self->block->nb_samples;
  av_frame_unref(self->block);
  int64_t counted = self->block_at;
  int result = decode(self);
  self->is_drained = result == AVERROR_EOF;
  if (self->is_drained)
    return self->has_begun ? convert(self, NULL) : 0;
  AV_TRY(result);
  place_block(self);
  if (self->has_failed && self->has_begun && self->block_at > 0 && self->damaged_at < 0)
    self->damaged_at = MAX(counted, 0);
  self->has_failed = false;
  self->has_begun = true;
  return convert(self, self->decoded);
}

int samples_read(sample_reader *self, AVFrame *frame) {
  int channels = frame->ch_layout.nb_channels;
  int64_t end = frame->pts + frame->nb_samples;
  av_samples_set_silence(frame->extended_data, 0, frame->nb_samples, channels, frame->format);
  for (;;) {
    int64_t block_end = self->block_at + self->block->nb_samples;
    int64_t first = MAX(frame->pts, self->block_at);
    if (first < MIN(end, block_end))
      av_samples_copy(frame->extended_data, self->block->extended_data, (int)(first - frame->pts),
                      (int)(first - self->block_at), (int)(MIN(end, block_end) - first), channels,
                      frame->format);
    if (self->is_drained || (self->has_begun && block_end >= end))
      return 0;
    int result = next_block(self);
    if (result < 0)
      return result == AVERROR(EAGAIN) ? 0 : result;
  }
}

int64_t samples_damaged_at(const sample_reader *self) {
  return self->is_drained && self->has_failed && !self->has_begun ? 0 : self->damaged_at;
}

int64_t samples_end(const sample_reader *self) {
  return self->block_at + self->block->nb_samples;
}

void samples_destroy(sample_reader *self) {
  if (!self)
    return;
  avcodec_free_context(&self->decoder);
  swr_free(&self->converter);
  av_frame_free(&self->decoded);
  av_frame_free(&self->block);
  free(self);
}
