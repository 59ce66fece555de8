/* Opening an encoder, its sound and its container. */
#include "media/ffmpeg/write/encoder.h"

#include <libavutil/intreadwrite.h>
#include <locale.h>

weft_status encoder_outcome(const encoder *self, int result, weft_error *error) {
  if (result >= 0)
    return WEFT_OK;
  if (self->muxer.pipe && (result == AVERROR(EPIPE) || result == AVERROR(ETIMEDOUT)))
    return video_pipe_failed(self->desc.path, AVUNERROR(result), self->muxer.timeout, error);
  return fail(error, WEFT_IO, NOWHERE, "cannot write \"%s\": %s", self->desc.path, reason_for(result));
}

/* Frames from the host need surfaces only if the encoder takes nothing else. */
static int make_frames(encoder *self, const video_hardware *hardware, bool is_shared) {
  const encoder_choice *choice = &self->choice;
  int width = (int)self->info.width;
  int height = (int)self->info.height;
  if (hardware && (is_shared || takes_only_surfaces(choice->codec))) {
    if (hardware->kind != hardware_kind_for(choice->codec))
      return AVERROR(EXDEV);
    return surfaces_create(hardware, choice->format, &self->info, &self->codec->hw_frames_ctx);
  }
  if (choice->coded == AV_PIX_FMT_PAL8 && !(self->palette = palette_maker_create(width)))
    return AVERROR(ENOMEM);
  if (choice->coded != choice->format)
    AV_TRY(frame_pool_open(&self->coded_pool, choice->coded, width, height));
  return frame_pool_open(&self->pool, choice->format, width, height);
}

static AVRational rate_of(const encoder *self) {
  double fps = drops_frames(self) ? MOST_GIF_FPS : self->info.fps;
  return video_is_ntsc(fps) ? av_make_q((int)lround(fps * 1.001) * 1000, 1001) : av_d2q(fps, 65535);
}

static int open_codec(encoder *self) {
  const weft_video_desc *desc = &self->desc;
  const encoder_choice *choice = &self->choice;
  AVCodecContext *codec = self->codec;
  codec->framerate = rate_of(self);
  codec->time_base = av_inv_q(codec->framerate);
  codec->width = (int)desc->width;
  codec->height = (int)desc->height;
  codec->pix_fmt = codec->hw_frames_ctx ? hardware_kind_for(choice->codec)->format : choice->coded;
  codec->thread_count = codec->hw_frames_ctx != NULL;
  codec->flags |= choice->container->flags & AVFMT_GLOBALHEADER ? AV_CODEC_FLAG_GLOBAL_HEADER : 0;
  /* Apple's players take HEVC only under this tag. */
  if (codec->codec_id == AV_CODEC_ID_HEVC && is_container(choice->container, "mp4,mov"))
    codec->codec_tag = MKTAG('h', 'v', 'c', '1');
  write_tags(&self->info, codec);
  AV_TRY(complete_options(desc, choice, codec, &self->options));
  AV_TRY(hdr_configure(desc, codec, &self->options));
  metadata_configure(&desc->metadata, self->options, codec);
  AV_TRY(metadata_time_groups(&desc->metadata, choice, &self->options));
  return avcodec_open2(codec, choice->codec, &self->options);
}

/* MXF needs the profile, which the encoder may tell only by its tag. They are in the order of its numbers. */
static void name_prores_profile(AVCodecParameters *stream) {
  static const char *const TAGS[] = {"apco", "apcs", "apcn", "apch", "ap4h", "ap4x"};
  for (int i = 0; stream->codec_id == AV_CODEC_ID_PRORES && i < (int)COUNT_OF(TAGS); i++)
    if (stream->codec_tag == AV_RL32(TAGS[i]))
      stream->profile = i;
}

static int add_stream(encoder *self) {
  AV_TRY(muxer_create(&self->muxer, self->choice.container));
  AVStream *stream = avformat_new_stream(self->muxer.format, NULL);
  if (!stream)
    return AVERROR(ENOMEM);
  stream->avg_frame_rate = self->codec->framerate;
  stream->time_base = self->codec->time_base;
  stream->sample_aspect_ratio = self->codec->sample_aspect_ratio;
  AV_TRY(avcodec_parameters_from_context(stream->codecpar, self->codec));
  name_prores_profile(stream->codecpar);
  AV_TRY(hdr_tag_stream(&self->desc, stream));
  return metadata_tag_file(&self->desc.metadata, self->muxer.format, &self->muxer.options);
}

static void warn_of_losses(const encoder *self) {
  if (drops_frames(self))
    error_set(video_sink_warning(self->sink), WEFT_UNSUPPORTED, NOWHERE,
              "a GIF plays at most %d frames a second, so \"%s\" leaves out some of the %.5g; give --fps %d "
              "or less",
              MOST_GIF_FPS, self->desc.path, self->info.fps, MOST_GIF_FPS);
  if (self->info.full_range && !tells_full_range(&self->choice))
    error_set(
        video_sink_warning(self->sink), WEFT_UNSUPPORTED, NOWHERE,
        "\"%s\" is in full range, which %s in that container cannot say; whatever reads it must be told",
        self->desc.path, avcodec_get_name(self->choice.codec->id));
  warn_of_lost_metadata(&self->desc, self->codec, self->choice.container, self->sink);
}

static weft_status start_streams(encoder *self, const video_hardware *hardware, bool is_shared,
                                 weft_error *error) {
  const weft_video_desc *desc = &self->desc;
  const char *name = self->choice.codec->name;
  TRY(parse_options(desc, &self->options, error));
  TRY(metadata_check(desc, rate_of(self), error));
  int result = make_frames(self, hardware, is_shared);
  if (result < 0 || (result = open_codec(self)) < 0 || (result = add_stream(self)) < 0)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "%s cannot encode \"%s\" as %ux%u %s: %s", name, desc->path,
                desc->width, desc->height, av_get_pix_fmt_name(self->choice.coded), reason_for(result));
  const AVDictionaryEntry *unused = av_dict_get(self->options, "", NULL, AV_DICT_IGNORE_SUFFIX);
  if (unused)
    return fail(error, WEFT_UNKNOWN_KEY, NOWHERE, "the encoder %s has no option \"%s\"", name, unused->key);
  warn_of_losses(self);
  TRY(sound_open(&self->sound, desc, (double)desc->frames / self->info.fps, self->muxer.format, error));
  return encoder_outcome(self, muxer_start(&self->muxer, self->sink), error);
}

/* FFmpeg and the encoders behind it read and write numbers by the thread's locale. */
weft_status encoder_start(encoder *self, const video_hardware *hardware, bool is_shared, weft_error *error) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain)
    return fail_memory(error);
  locale_t hosts = uselocale(plain);
  reason_for(0); /* forgets what this thread has logged before */
  weft_status status = start_streams(self, hardware, is_shared, error);
  uselocale(hosts);
  freelocale(plain);
  return status;
}

weft_status encoder_start_from_host(encoder *self, weft_error *error) {
  const hardware_kind *kind = hardware_kind_for(self->choice.codec);
  video_hardware *hardware = NULL;
  if (hardware_open(kind, NULL, &hardware) < 0)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "%s cannot encode \"%s\": %s; the codec %s needs none",
                self->choice.codec->name, self->desc.path, kind->lack,
                avcodec_get_name(self->choice.codec->id));
  weft_status status = encoder_start(self, hardware, false, error);
  hardware_close(hardware);
  return status;
}
