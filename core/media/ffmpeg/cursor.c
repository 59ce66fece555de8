#include "media/ffmpeg/cursor.h"

static int open_stream(cursor *self) {
  avformat_close_input(&self->format);
  int index = open_input(self->path, &self->format);
  AV_TRY(index);
  self->stream = self->format->streams[index];
  for (unsigned i = 0; i < self->format->nb_streams; i++)
    self->format->streams[i]->discard = (int)i == index ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
  return 0;
}

int cursor_open(cursor *self) {
  if (!(self->packet = av_packet_alloc()) || !(self->frame = av_frame_alloc()))
    return AVERROR(ENOMEM);
  AV_TRY(open_stream(self));
  return index_frames(self->format, self->stream, &self->index);
}

void cursor_stop(cursor *self) {
  av_frame_unref(self->frame);
  avcodec_free_context(&self->codec);
  self->held = -1;
  self->needs_key = false;
  self->is_refused = false;
}

static int open_codec(cursor *self) {
  const AVCodec *codec = avcodec_find_decoder(self->stream->codecpar->codec_id);
  if (!codec || !(self->codec = avcodec_alloc_context3(codec)))
    return AVERROR_DECODER_NOT_FOUND;
  AV_TRY(avcodec_parameters_to_context(self->codec, self->stream->codecpar));
  self->codec->opaque = self;
  self->codec->pkt_timebase = self->stream->time_base;
  self->codec->max_pixels = (int64_t)VIDEO_MAX_SIZE * VIDEO_MAX_SIZE / 2;
  /* Else it crops less from the left than the stream says, to keep its rows aligned. */
  self->codec->flags |= AV_CODEC_FLAG_UNALIGNED;
  AV_TRY(self->configure(self, self->codec));
  return avcodec_open2(self->codec, codec, NULL);
}

/* From the start of the file, which not every container can seek to. */
static int restart(cursor *self) {
  cursor_stop(self);
  AV_TRY(open_stream(self));
  int result = open_codec(self);
  if (result < 0)
    cursor_stop(self);
  return result;
}

/* Packets that fail just after a seek need frames from before it, and are not wanted. A frame that is wanted
 * and does not come is noticed by its time. */
static int decode_next(cursor *self) {
  int result;
  while ((result = avcodec_receive_frame(self->codec, self->frame)) == AVERROR(EAGAIN)) {
    bool ended = av_read_frame(self->format, self->packet) < 0;
    bool own = !ended && self->packet->stream_index == self->stream->index;
    self->needs_key &= !(own && self->packet->flags & AV_PKT_FLAG_KEY);
    if (ended || (own && !self->needs_key))
      result = avcodec_send_packet(self->codec, ended ? NULL : self->packet);
    av_packet_unref(self->packet);
    if (self->is_refused)
      return AVERROR(ENOTSUP);
    if (result < 0 && result != AVERROR(EAGAIN) &&
        (ended || self->index.untimed || result != AVERROR_INVALIDDATA))
      break;
  }
  return result;
}

static int decode_until(cursor *self, int64_t number) {
  int64_t wanted = self->index.times.items[number], count = self->held;
  self->held = INT64_MAX;
  do
    AV_TRY(decode_next(self));
  while (self->index.untimed ? ++count < number : self->frame->pts < wanted);
  if (!self->index.untimed && self->frame->pts != wanted)
    return AVERROR_INVALIDDATA;
  self->held = number;
  return 0;
}

/* A decoder holds its first frame back until it has decoded several more, unless the stream seems to end. */
static int decode_first_key(cursor *self) {
  bool is_sent = false;
  while (!is_sent) {
    AV_TRY(av_read_frame(self->format, self->packet));
    is_sent = self->packet->stream_index == self->stream->index && self->packet->flags & AV_PKT_FLAG_KEY &&
              avcodec_send_packet(self->codec, self->packet) == 0;
    av_packet_unref(self->packet);
  }
  AV_TRY(avcodec_send_packet(self->codec, NULL));
  return avcodec_receive_frame(self->codec, self->frame);
}

/* One packet may be too little: half of an interlaced frame, or a frame that an edit list leaves out. */
int cursor_sample(cursor *self) {
  AV_TRY(restart(self));
  if (decode_first_key(self) == 0)
    return 0;
  AV_TRY(restart(self));
  return decode_until(self, 0);
}

/* Containers differ in which time they seek by, and may land late; then an earlier key frame is tried. */
int cursor_go_to(cursor *self, int64_t number) {
  AV_TRY(self->codec ? 0 : restart(self));
  int64_t key = key_before(&self->index, number);
  if (number == self->held)
    return 0;
  if (number > self->held &&
      (number == self->held + 1 || key <= key_before(&self->index, MAX(self->held, 0))) &&
      decode_until(self, number) == 0)
    return 0;
  for (int64_t back = 1; key > 0 && !self->is_refused; key -= back, back *= 2) {
    avcodec_flush_buffers(self->codec);
    self->needs_key = true;
    if (av_seek_frame(self->format, self->stream->index, self->index.keys.items[key].decoded,
                      AVSEEK_FLAG_BACKWARD) >= 0 &&
        decode_until(self, number) == 0)
      return 0;
  }
  AV_TRY(self->is_refused ? AVERROR(ENOTSUP) : restart(self));
  return decode_until(self, number);
}

void cursor_close(cursor *self) {
  av_frame_free(&self->frame);
  av_packet_free(&self->packet);
  avcodec_free_context(&self->codec);
  avformat_close_input(&self->format);
  arena_free(&self->index.arena);
}
