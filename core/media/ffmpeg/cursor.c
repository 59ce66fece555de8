#include "media/ffmpeg/cursor.h"

int cursor_init(cursor *self) {
  self->packet = av_packet_alloc();
  self->frame = av_frame_alloc();
  self->next = av_frame_alloc();
  return self->packet && self->frame && self->next ? 0 : AVERROR(ENOMEM);
}

void cursor_close(cursor *self) {
  av_frame_free(&self->frame);
  av_frame_free(&self->next);
  av_packet_free(&self->packet);
  avcodec_free_context(&self->codec);
  demuxer_close(&self->demuxer);
}

/* ---- Starting and stopping ---- */

bool cursor_has_side_alpha(const cursor *self) {
  const AVStream *stream = self->demuxer.stream;
  const AVDictionaryEntry *mode = av_dict_get(stream->metadata, "alpha_mode", NULL, 0);
  enum AVCodecID codec = stream->codecpar->codec_id;
  return (codec == AV_CODEC_ID_VP8 || codec == AV_CODEC_ID_VP9) && mode && !strcmp(mode->value, "1");
}

static const AVCodec *find_decoder(const cursor *self) {
  enum AVCodecID id = self->demuxer.stream->codecpar->codec_id;
  if (!cursor_has_side_alpha(self))
    return avcodec_find_decoder(id);
  const AVCodec *codec = avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP9 ? "libvpx-vp9" : "libvpx");
  if (!codec)
    av_log(NULL, AV_LOG_ERROR, "its alpha needs an FFmpeg with libvpx\n");
  return codec;
}

static int open_codec(cursor *self) {
  const AVStream *stream = self->demuxer.stream;
  const AVCodec *codec = find_decoder(self);
  if (!codec || !(self->codec = avcodec_alloc_context3(codec)))
    return cursor_has_side_alpha(self) ? AVERROR(ENOSYS) : AVERROR_DECODER_NOT_FOUND;
  AV_TRY(avcodec_parameters_to_context(self->codec, stream->codecpar));
  self->codec->opaque = self;
  self->codec->pkt_timebase = stream->time_base;
  self->codec->max_pixels = (int64_t)VIDEO_MAX_SIZE * VIDEO_MAX_SIZE / 2;
  /* Else it crops less from the left than the stream says, to keep its rows aligned. */
  self->codec->flags |= AV_CODEC_FLAG_UNALIGNED;
  AV_TRY(self->configure(self, self->codec));
  if (!self->codec->hw_device_ctx)
    flaws_watch(&self->flaws, self->codec);
  return avcodec_open2(self->codec, codec, NULL);
}

static void forget(cursor *self) {
  av_frame_unref(self->frame);
  av_frame_unref(self->next);
  flaws_forget(&self->flaws);
  self->flawed_from = AV_NOPTS_VALUE;
}

void cursor_stop(cursor *self) {
  avcodec_free_context(&self->codec);
  forget(self);
  self->needs_key = false;
  self->is_refused = false;
}

int cursor_start(cursor *self) {
  cursor_stop(self);
  int result = open_codec(self);
  if (result < 0)
    cursor_stop(self);
  return result;
}

int cursor_seek(cursor *self, int64_t time) {
  avcodec_flush_buffers(self->codec);
  forget(self);
  self->needs_key = true;
  return av_seek_frame(self->demuxer.format, self->demuxer.stream->index, time, AVSEEK_FLAG_BACKWARD);
}

/* ---- Decoding ---- */

static int send_next(cursor *self) {
  AVPacket *packet = self->packet;
  if (!demuxer_read(&self->demuxer, packet))
    return avcodec_send_packet(self->codec, NULL);
  if (self->flawed_from == AV_NOPTS_VALUE &&
      (packet->flags & AV_PKT_FLAG_CORRUPT || self->demuxer.follows_loss))
    self->flawed_from = packet->pts;
  self->needs_key &= !(packet->flags & AV_PKT_FLAG_KEY);
  int result = self->needs_key ? 0 : avcodec_send_packet(self->codec, packet);
  av_packet_unref(packet);
  return result;
}

/* Decoders give many codes for bad data. Hardware's others are its own failures, and software may do better.
 */
static bool is_bad_data(const cursor *self, int result) {
  return self->codec->hw_device_ctx ? result == AVERROR_INVALIDDATA : result != AVERROR(ENOMEM);
}

/* A decoder's threads report their failures one by one, with no new packet in between. */
enum { MOST_FAILURES_IN_A_ROW = 256 };

int cursor_peek(cursor *self) {
  if (!is_filled(self->next) && self->codec->hw_device_ctx)
    av_frame_unref(self->frame);
  for (int failures = 0; !is_filled(self->next); failures++) {
    int result = avcodec_receive_frame(self->codec, self->next);
    if (result == AVERROR(EAGAIN)) {
      result = send_next(self);
      failures = 0;
    }
    if (self->is_refused)
      return AVERROR(ENOTSUP);
    if (result == AVERROR_EOF ||
        (result < 0 && (!is_bad_data(self, result) || failures > MOST_FAILURES_IN_A_ROW)))
      return result;
    if (result < 0)
      self->flaws.has_complained = true;
  }
  return 0;
}

void cursor_step(cursor *self) {
  av_frame_unref(self->frame);
  av_frame_move_ref(self->frame, self->next);
  self->is_flawed = flaws_judge(&self->flaws, self->frame);
}

/* A decoder holds its first frame back until it has decoded several more, unless the stream seems to end. */
int cursor_sample(cursor *self) {
  bool is_sent = false;
  while (!is_sent && demuxer_read(&self->demuxer, self->packet)) {
    is_sent = self->packet->flags & AV_PKT_FLAG_KEY && avcodec_send_packet(self->codec, self->packet) == 0;
    av_packet_unref(self->packet);
  }
  AV_TRY(avcodec_send_packet(self->codec, NULL));
  return avcodec_receive_frame(self->codec, self->frame);
}
