/* Decoding any frame of a video, exactly. */
#include "media/ffmpeg/module.h"

#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
#include <libswscale/swscale.h>

struct video_decoder {
  char path[PATH_MAX];
  AVFormatContext *format;
  AVStream *stream;
  AVCodecContext *codec;
  AVBufferRef *hardware;
  AVPacket *packet;
  AVFrame *frame, *fetched;
  struct SwsContext *converter;
  frame_index index;
  weft_video_info info;
  enum AVPixelFormat layout;
  bool reading;   /* past probing, which is not worth starting a hardware decoder for */
  bool needs_key; /* a seek may land anywhere */
  int64_t held;   /* the number of `frame`; -1 before the first */
};

/* Only for the codecs that every decoder must get right to the bit. */
static void find_hardware(video_decoder *self, const AVCodec *codec) {
  bool exact = codec->id == AV_CODEC_ID_H264 || codec->id == AV_CODEC_ID_HEVC || codec->id == AV_CODEC_ID_VP9;
  const AVCodecHWConfig *config;
  for (int i = 0; exact && !self->hardware && (config = avcodec_get_hw_config(codec, i)); i++)
    if (config->device_type == AV_HWDEVICE_TYPE_CUDA || config->device_type == AV_HWDEVICE_TYPE_VAAPI)
      av_hwdevice_ctx_create(&self->hardware, config->device_type, NULL, NULL, 0);
  reason_for(0); /* forgets that there is none */
}

static int open_stream(video_decoder *self) {
  avformat_close_input(&self->format);
  int index = open_input(self->path, &self->format);
  AV_TRY(index);
  self->stream = self->format->streams[index];
  for (unsigned i = 0; i < self->format->nb_streams; i++)
    self->format->streams[i]->discard = (int)i == index ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
  return 0;
}

/* From the start of the file, which not every container can seek to. */
static int restart(video_decoder *self) {
  avcodec_free_context(&self->codec);
  self->held = -1;
  self->needs_key = false;
  AV_TRY(open_stream(self));
  const AVCodec *codec = avcodec_find_decoder(self->stream->codecpar->codec_id);
  if (!codec || !(self->codec = avcodec_alloc_context3(codec)))
    return AVERROR_DECODER_NOT_FOUND;
  AV_TRY(avcodec_parameters_to_context(self->codec, self->stream->codecpar));
  if (self->reading)
    find_hardware(self, codec);
  self->codec->hw_device_ctx = self->hardware ? av_buffer_ref(self->hardware) : NULL;
  self->codec->thread_count = !self->reading || self->hardware;
  self->codec->pkt_timebase = self->stream->time_base;
  self->codec->max_pixels = (int64_t)VIDEO_MAX_SIZE * VIDEO_MAX_SIZE / 2;
  return avcodec_open2(self->codec, codec, NULL);
}

/* Packets that fail just after a seek need frames from before it, and are not wanted. A frame that is wanted
 * and does not come is noticed by its time. */
static int decode_next(video_decoder *self) {
  int result;
  while ((result = avcodec_receive_frame(self->codec, self->frame)) == AVERROR(EAGAIN)) {
    bool ended = av_read_frame(self->format, self->packet) < 0;
    bool own = !ended && self->packet->stream_index == self->stream->index;
    self->needs_key &= !(own && self->packet->flags & AV_PKT_FLAG_KEY);
    if (ended || (own && !self->needs_key))
      result = avcodec_send_packet(self->codec, ended ? NULL : self->packet);
    av_packet_unref(self->packet);
    if (result < 0 && result != AVERROR(EAGAIN) &&
        (ended || self->index.untimed || result != AVERROR_INVALIDDATA))
      break;
  }
  return result;
}

static int decode_until(video_decoder *self, int64_t number) {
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

/* Containers differ in which time they seek by, and may land late; then an earlier key frame is tried. */
static int go_to(video_decoder *self, int64_t number) {
  int64_t key = key_before(&self->index, number);
  if (number == self->held)
    return 0;
  if (number > self->held &&
      (number == self->held + 1 || key <= key_before(&self->index, MAX(self->held, 0))) &&
      decode_until(self, number) == 0)
    return 0;
  for (int64_t back = 1; key > 0; key -= back, back *= 2) {
    avcodec_flush_buffers(self->codec);
    self->needs_key = true;
    if (av_seek_frame(self->format, self->stream->index, self->index.keys.items[key].decoded,
                      AVSEEK_FLAG_BACKWARD) >= 0 &&
        decode_until(self, number) == 0)
      return 0;
  }
  AV_TRY(restart(self));
  return decode_until(self, number);
}

static bool lies_alike(const weft_video_info *a, const weft_video_info *b) {
  return a->depth == b->depth && a->bytes <= b->bytes &&
         !memcmp(a->chroma_shift, b->chroma_shift, sizeof a->chroma_shift) &&
         !a->components[1].step == !b->components[1].step && !a->components[3].step == !b->components[3].step;
}

/* Planes are copied as they are, unless no shader could read them or the stream has changed its format. */
static int copy_frame(video_decoder *self, uint8_t *to) {
  const AVFrame *frame = self->frame;
  if (frame->hw_frames_ctx) {
    AV_TRY(av_hwframe_transfer_data(self->fetched, frame, 0));
    frame = self->fetched;
  }
  weft_video_info own = self->info;
  int width = (int)own.width, height = (int)own.height;
  bool as_is = frame->width == width && frame->height == height && lay_out(frame->format, &own) &&
               lies_alike(&own, &self->info);
  frame_planes planes = planes_of(as_is ? frame->format : self->layout, &self->info, to);
  memcpy(to, (as_is ? &own : &self->info)->components, VIDEO_HEADER);
  if (as_is) {
    av_image_copy(planes.data, planes.strides, (const uint8_t **)frame->data, frame->linesize, frame->format,
                  width, height);
    return 0;
  }
  self->converter =
      sws_getCachedContext(self->converter, frame->width, frame->height, frame->format, width, height,
                           self->layout, SWS_BICUBIC | SWS_ACCURATE_RND, NULL, NULL, NULL);
  return self->converter ? sws_scale(self->converter, (const uint8_t *const *)frame->data, frame->linesize, 0,
                                     frame->height, planes.data, planes.strides)
                         : AVERROR_INVALIDDATA;
}

weft_status decoder_read(video_decoder *self, int64_t number, uint8_t *to, weft_error *error) {
  bool starts = !self->reading;
  self->reading = true;
  int result = starts ? restart(self) : 0;
  result = result < 0 ? result : go_to(self, number);
  self->reading = self->codec;
  if (result >= 0 && (result = copy_frame(self, to)) >= 0)
    return WEFT_OK;
  return fail(error, WEFT_BAD_FILE, NOWHERE,
              "cannot decode frame %lld of \"%s\" (%s); copy or export it again", (long long)number,
              self->path, reason_for(result));
}

static int find_first(video_decoder *self) {
  AV_TRY(open_stream(self));
  AV_TRY(index_frames(self->format, self->stream, &self->index));
  AV_TRY(restart(self));
  return decode_until(self, 0);
}

static weft_status describe(video_decoder *self, weft_error *error) {
  AVFrame *frame = self->frame;
  weft_video_info *info = &self->info;
  if (MAX(frame->width, frame->height) > VIDEO_MAX_SIZE)
    return fail(error, WEFT_LIMIT, NOWHERE, "\"%s\" is %dx%d, past a video's limit of %d pixels a side",
                self->path, frame->width, frame->height, VIDEO_MAX_SIZE);
  *info = video_untagged(frame->width, frame->height);
  self->layout = lay_out(frame->format, info) ? frame->format : AV_PIX_FMT_RGBA64LE;
  lay_out(self->layout, info);
  AVRational rate = av_guess_frame_rate(self->format, self->stream, NULL);
  info->fps = rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 25;
  info->frames = self->index.times.count;
  for (unsigned i = 0; i < self->format->nb_streams; i++)
    info->has_audio |= self->format->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
  if (read_tags(self->stream, frame, self->layout, info))
    return WEFT_OK;
  return fail(error, WEFT_UNSUPPORTED, NOWHERE,
              "\"%s\" has the matrix %s and the curve %s, which Weft cannot undo", self->path,
              av_color_space_name(frame->colorspace), av_color_transfer_name(frame->color_trc));
}

weft_status decoder_open(const char *path, video_decoder **decoder, weft_video_info *info,
                         weft_error *error) {
  video_decoder *self = *decoder = calloc(1, sizeof *self);
  if (!self || !(self->packet = av_packet_alloc()) || !(self->frame = av_frame_alloc()) ||
      !(self->fetched = av_frame_alloc()))
    return fail_memory(error);
  snprintf(self->path, sizeof self->path, "%s", path);
  int result = find_first(self);
  if (result < 0)
    return fail(error, WEFT_BAD_FILE, NOWHERE,
                "\"%s\" is not a PNG, JPEG, OpenEXR, Radiance HDR or TGA picture, nor a whole video (%s); "
                "export it as one",
                path, reason_for(result));
  TRY(describe(self, error));
  *info = self->info;
  return WEFT_OK;
}

void decoder_close(video_decoder *self) {
  sws_freeContext(self->converter);
  av_frame_free(&self->fetched);
  av_frame_free(&self->frame);
  av_packet_free(&self->packet);
  avcodec_free_context(&self->codec);
  av_buffer_unref(&self->hardware);
  avformat_close_input(&self->format);
  arena_free(&self->index.arena);
  free(self);
}
