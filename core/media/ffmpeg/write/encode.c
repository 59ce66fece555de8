/* Encoding frames into a container. */
#include "media/ffmpeg/write/write.h"

#include <libavutil/opt.h>
#include <locale.h>
#include <unistd.h>

typedef struct encoder {
  arena arena;
  weft_video_desc desc;
  encoder_choice choice;
  weft_video_info info;
  const whole_file *file;
  AVFormatContext *format;
  AVCodecContext *codec;
  AVDictionary *options;
  AVPacket *packet;
  AVFrame *frame;
  sound_copy sound;
  int64_t count;
} encoder;

weft_status encoder_describe(const weft_video_desc *desc, weft_video_info *info, weft_error *error) {
  encoder_choice choice;
  TRY(choose_encoder(desc, &choice, error));
  lay_out(choice.format, info);
  set_luma(matrix_for(desc->space), info);
  info->chroma_site[1] = 0.5 * ((1 << info->chroma_shift[1]) - 1);
  return WEFT_OK;
}

/* A render is more often a master than a download, so by default it is hard to tell from its source. */
static void choose_quality(encoder *self) {
  static const char *const keys[] = {"crf", "qp", "b", "lossless"};
  if (!self->codec->codec->priv_class || !av_opt_find(self->codec->priv_data, "crf", NULL, 0, 0))
    return;
  self->codec->bit_rate = 0;
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    if (av_dict_get(self->options, keys[i], NULL, 0))
      return;
  av_dict_set(&self->options, "crf", "18", 0);
}

/* FFmpeg and the encoders behind it read the numbers in their options by the thread's locale. */
static int open_in_c_locale(encoder *self, const AVCodec *codec) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain)
    return AVERROR(ENOMEM);
  locale_t hosts = uselocale(plain);
  int result = avcodec_open2(self->codec, codec, &self->options);
  uselocale(hosts);
  freelocale(plain);
  return result;
}

/* Frames from the host need surfaces only if the encoder takes nothing else. */
static int make_surfaces(encoder *self, const video_hardware *hardware, bool is_shared) {
  if (!hardware || (!is_shared && !takes_only_surfaces(self->choice.codec)))
    return 0;
  if (hardware->kind != hardware_kind_for(self->choice.codec))
    return AVERROR(EXDEV);
  return surfaces_create(hardware, self->choice.format, &self->info, &self->codec->hw_frames_ctx);
}

static int open_codec(encoder *self, AVStream *stream) {
  const weft_video_desc *desc = &self->desc;
  const encoder_choice *choice = &self->choice;
  AVCodecContext *codec = self->codec;
  double fps = self->info.fps;
  bool ntsc = fps != round(fps) && fabs(remainder(fps * 1.001, 1)) < 1e-4;
  codec->framerate = stream->avg_frame_rate =
      ntsc ? av_make_q((int)lround(fps * 1.001) * 1000, 1001) : av_d2q(fps, 65535);
  codec->time_base = stream->time_base = av_inv_q(codec->framerate);
  codec->width = (int)desc->width;
  codec->height = (int)desc->height;
  codec->pix_fmt = codec->hw_frames_ctx ? hardware_kind_for(choice->codec)->format : choice->format;
  codec->thread_count = codec->hw_frames_ctx != NULL;
  codec->flags |= choice->container->flags & AVFMT_GLOBALHEADER ? AV_CODEC_FLAG_GLOBAL_HEADER : 0;
  /* Apple's players take HEVC only under this tag. */
  if (codec->codec_id == AV_CODEC_ID_HEVC && av_match_ext(desc->path, "mp4,mov"))
    codec->codec_tag = MKTAG('h', 'v', 'c', '1');
  write_tags(desc->space, codec, &self->options);
  AV_TRY(desc->options ? av_dict_parse_string(&self->options, desc->options, "=", ":", 0) : 0);
  choose_quality(self);
  return open_in_c_locale(self, choice->codec);
}

static int start_file(encoder *self) {
  char url[32];
  snprintf(url, sizeof url, "file:/dev/fd/%d", fileno(self->file->stream));
  AV_TRY(avio_open(&self->format->pb, url, AVIO_FLAG_WRITE));
  return avformat_write_header(self->format, NULL);
}

static weft_status written(const encoder *self, int result, weft_error *error) {
  if (result >= 0)
    return WEFT_OK;
  return fail(error, WEFT_IO, NOWHERE, "cannot write \"%s\": %s", self->file->path, reason_for(result));
}

/* `hardware` is NULL for an encoder in software. Frames come through it if `is_shared`. */
static weft_status start(encoder *self, const video_hardware *hardware, bool is_shared, weft_error *error) {
  const weft_video_desc *desc = &self->desc;
  const char *name = self->choice.codec->name;
  avformat_alloc_output_context2(&self->format, self->choice.container, NULL, NULL);
  AVStream *stream = self->format ? avformat_new_stream(self->format, NULL) : NULL;
  if (!stream)
    return fail_memory(error);
  int result = make_surfaces(self, hardware, is_shared);
  if (result < 0 || (result = open_codec(self, stream)) < 0 ||
      (result = avcodec_parameters_from_context(stream->codecpar, self->codec)) < 0 ||
      (result = write_mastering(desc->space, stream)) < 0)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "%s cannot encode \"%s\" as %ux%u %s: %s", name, desc->path,
                desc->width, desc->height, av_get_pix_fmt_name(self->choice.format), reason_for(result));
  const AVDictionaryEntry *unused = av_dict_get(self->options, "", NULL, AV_DICT_IGNORE_SUFFIX);
  if (unused)
    return fail(error, WEFT_UNKNOWN_KEY, NOWHERE, "the encoder %s has no option \"%s\"", name, unused->key);
  TRY(sound_open(&self->sound, desc, self->format, error));
  return written(self, start_file(self), error);
}

static weft_status start_from_host(encoder *self, weft_error *error) {
  const hardware_kind *kind = hardware_kind_for(self->choice.codec);
  video_hardware *hardware = NULL;
  if (kind && hardware_open(kind, NULL, &hardware) < 0)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "%s cannot encode \"%s\": %s; the codec %s needs none",
                self->choice.codec->name, self->desc.path, kind->lack,
                avcodec_get_name(self->choice.codec->id));
  weft_status status = start(self, hardware, false, error);
  hardware_close(hardware);
  return status;
}

/* A hardware encoder starts with its first frame, which shows on which GPU it must be. */
weft_status encoder_open(const weft_video_desc *desc, const weft_video_info *info, whole_file *file,
                         void **made, weft_error *error) {
  encoder_choice choice;
  TRY(choose_encoder(desc, &choice, error));
  encoder *self = *made = malloc(sizeof *self);
  if (!self)
    return fail_memory(error);
  *self = (encoder){.desc = *desc,
                    .choice = choice,
                    .info = *info,
                    .file = file,
                    .codec = avcodec_alloc_context3(choice.codec),
                    .packet = av_packet_alloc(),
                    .frame = av_frame_alloc()};
  self->desc.path = file->path;
  self->desc.options = arena_text(&self->arena, desc->options);
  self->desc.audio = arena_text(&self->arena, desc->audio);
  if (self->arena.failed || !self->codec || !self->packet || !self->frame)
    return fail_memory(error);
  return hardware_kind_for(choice.codec) ? WEFT_OK : start_from_host(self, error);
}

/* An encoder may keep a frame, and Weft's memory is soon reused, so it gets a copy. */
static int renew_frame(encoder *self) {
  AVFrame *frame = self->frame;
  const AVCodecContext *codec = self->codec;
  if (!codec->hw_frames_ctx && av_frame_is_writable(frame))
    return 0;
  av_frame_unref(frame);
  frame->format = codec->pix_fmt;
  frame->width = codec->width;
  frame->height = codec->height;
  frame->color_range = codec->color_range;
  frame->color_primaries = codec->color_primaries;
  frame->color_trc = codec->color_trc;
  frame->colorspace = codec->colorspace;
  return codec->hw_frames_ctx ? av_hwframe_get_buffer(codec->hw_frames_ctx, frame, 0)
                              : av_frame_get_buffer(frame, 0);
}

static int fill_from_host(encoder *self, const uint8_t *data) {
  AV_TRY(renew_frame(self));
  AVFrame *planes = av_frame_alloc();
  if (!planes)
    return AVERROR(ENOMEM);
  point_frame(planes, self->choice.format, &self->info, data);
  int result = self->codec->hw_frames_ctx ? av_hwframe_transfer_data(self->frame, planes, 0)
                                          : av_frame_copy(self->frame, planes);
  av_frame_free(&planes);
  return result;
}

static int fill_from_gpu(encoder *self, video_hardware *hardware, const video_memory *memory) {
  AV_TRY(renew_frame(self));
  if (!self->frame->hw_frames_ctx || pool_of(self->frame)->device_ref->data != hardware->device->data)
    return AVERROR(EXDEV);
  return hardware_copy_in(hardware, memory, self->frame);
}

/* x265 learns how far decoding runs ahead of showing from its third frame, and gives a shorter clip
 * decoding times out of uninitialized memory. Such a clip has no frame out of order, so needs no lead. */
static bool lacks_decoding_times(const encoder *self) {
  return self->count < 3 && !strcmp(self->codec->codec->name, "libx265");
}

/* A NULL frame ends the video. */
static int encode(encoder *self, AVFrame *frame) {
  if (frame)
    frame->pts = self->count++;
  AV_TRY(avcodec_send_frame(self->codec, frame));
  int result;
  while ((result = avcodec_receive_packet(self->codec, self->packet)) >= 0) {
    self->packet->duration = 1;
    if (lacks_decoding_times(self))
      self->packet->dts = self->packet->pts;
    av_packet_rescale_ts(self->packet, self->codec->time_base, self->format->streams[0]->time_base);
    AV_TRY(av_interleaved_write_frame(self->format, self->packet));
  }
  if (result != AVERROR(EAGAIN) && result != AVERROR_EOF)
    return result;
  AV_TRY(sound_copy_until(&self->sound, self->format, (double)self->count / self->info.fps));
  AV_TRY(frame ? 0 : av_write_trailer(self->format));
  return frame ? 0 : avio_closep(&self->format->pb);
}

weft_status encoder_add(void *made, const uint8_t *frame, weft_error *error) {
  encoder *self = made;
  TRY(self->format ? WEFT_OK : start_from_host(self, error));
  TRY(written(self, frame ? fill_from_host(self, frame) : 0, error));
  return written(self, encode(self, frame ? self->frame : NULL), error);
}

weft_status encoder_add_shared(void *made, video_hardware *hardware, const video_memory *frame,
                               weft_error *error) {
  encoder *self = made;
  TRY(self->format ? WEFT_OK : start(self, hardware, true, error));
  TRY(written(self, fill_from_gpu(self, hardware, frame), error));
  return written(self, encode(self, self->frame), error);
}

void encoder_close(void *made) {
  encoder *self = made;
  sound_close(&self->sound);
  av_frame_free(&self->frame);
  av_packet_free(&self->packet);
  av_dict_free(&self->options);
  avcodec_free_context(&self->codec);
  if (self->format)
    avio_closep(&self->format->pb);
  avformat_free_context(self->format);
  arena_free(&self->arena);
  free(self);
}
