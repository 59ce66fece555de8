/* Encoding frames into a container. */
#include "media/ffmpeg/module.h"

#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <locale.h>
#include <unistd.h>

typedef struct encoder {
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

static int open_codec(encoder *self, const weft_video_desc *desc, const encoder_choice *choice,
                      AVStream *stream) {
  AVCodecContext *codec = self->codec;
  double fps = self->info.fps;
  bool ntsc = fps != round(fps) && fabs(remainder(fps * 1.001, 1)) < 1e-4;
  codec->framerate = stream->avg_frame_rate =
      ntsc ? av_make_q((int)lround(fps * 1.001) * 1000, 1001) : av_d2q(fps, 65535);
  codec->time_base = stream->time_base = av_inv_q(codec->framerate);
  codec->width = (int)desc->width;
  codec->height = (int)desc->height;
  codec->pix_fmt = choice->format;
  codec->thread_count = 0;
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

weft_status encoder_open(const weft_video_desc *desc, const weft_video_info *info, whole_file *file,
                         void **made, weft_error *error) {
  encoder_choice choice;
  TRY(choose_encoder(desc, &choice, error));
  encoder *self = *made = malloc(sizeof *self);
  if (!self)
    return fail_memory(error);
  *self = (encoder){*info, file, .codec = avcodec_alloc_context3(choice.codec), .packet = av_packet_alloc(),
                    .frame = av_frame_alloc()};
  avformat_alloc_output_context2(&self->format, choice.container, NULL, NULL);
  AVStream *stream = self->format ? avformat_new_stream(self->format, NULL) : NULL;
  if (!stream || !self->codec || !self->packet || !self->frame)
    return fail_memory(error);
  int result = open_codec(self, desc, &choice, stream);
  if (result < 0 || (result = avcodec_parameters_from_context(stream->codecpar, self->codec)) < 0 ||
      (result = write_mastering(desc->space, stream)) < 0)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "%s cannot encode \"%s\" as %ux%u %s: %s",
                choice.codec->name, desc->path, desc->width, desc->height, av_get_pix_fmt_name(choice.format),
                reason_for(result));
  const AVDictionaryEntry *unused = av_dict_get(self->options, "", NULL, AV_DICT_IGNORE_SUFFIX);
  if (unused)
    return fail(error, WEFT_UNKNOWN_KEY, NOWHERE, "the encoder %s has no option \"%s\"", choice.codec->name,
                unused->key);
  TRY(sound_open(&self->sound, desc, self->format, error));
  if ((result = start_file(self)) < 0)
    return fail(error, WEFT_IO, NOWHERE, "cannot write \"%s\": %s", desc->path, reason_for(result));
  return WEFT_OK;
}

/* An encoder may keep a frame, and staging memory is soon reused, so it gets a copy. */
static int fill_frame(encoder *self, const uint8_t *data) {
  AVFrame *frame = self->frame;
  const AVCodecContext *codec = self->codec;
  if (!av_frame_is_writable(frame)) {
    av_frame_unref(frame);
    frame->format = codec->pix_fmt;
    frame->width = codec->width;
    frame->height = codec->height;
    frame->color_range = codec->color_range;
    frame->color_primaries = codec->color_primaries;
    frame->color_trc = codec->color_trc;
    frame->colorspace = codec->colorspace;
    AV_TRY(av_frame_get_buffer(frame, 0));
  }
  frame_planes planes = planes_of(codec->pix_fmt, &self->info, data);
  av_image_copy(frame->data, frame->linesize, (const uint8_t **)planes.data, planes.strides, codec->pix_fmt,
                codec->width, codec->height);
  frame->pts = self->count++;
  return 0;
}

/* x265 learns how far decoding runs ahead of showing from its third frame, and gives a shorter clip
 * decoding times out of uninitialized memory. Such a clip has no frame out of order, so needs no lead. */
static bool lacks_decoding_times(const encoder *self) {
  return self->count < 3 && !strcmp(self->codec->codec->name, "libx265");
}

static int encode(encoder *self, const uint8_t *data) {
  AV_TRY(data ? fill_frame(self, data) : 0);
  AV_TRY(avcodec_send_frame(self->codec, data ? self->frame : NULL));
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
  AV_TRY(data ? 0 : av_write_trailer(self->format));
  return data ? 0 : avio_closep(&self->format->pb);
}

weft_status encoder_add(void *made, const uint8_t *frame, weft_error *error) {
  encoder *self = made;
  int result = encode(self, frame);
  return result < 0
             ? fail(error, WEFT_IO, NOWHERE, "cannot write \"%s\": %s", self->file->path, reason_for(result))
             : WEFT_OK;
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
  free(self);
}
