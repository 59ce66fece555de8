/* Encoding frames into a container. An encoder in software has a thread of its own, which also writes the
 * file and its sound. One in hardware works on the host's, since its frames may lie in memory of the run. */
#include "base/attributes.h"
#include "media/ffmpeg/write/frames.h"
#include "media/ffmpeg/write/muxer.h"
#include "media/ffmpeg/write/queue.h"
#include "media/ffmpeg/write/sound.h"

#include <locale.h>

/* Players show a frame of a GIF for a tenth of a second if it asks for less than a fiftieth. */
enum { MOST_GIF_FPS = 50 };

typedef struct encoder {
  arena arena;
  weft_video_desc desc;
  weft_metadata *metadata;
  encoder_choice choice;
  weft_video_info info;

  /* The host's thread has these. */
  video_sink *sink;
  frame_pool pool;
  AVFrame *planes, *frame;
  frame_queue *queue;

  /* Once there is a queue, its thread has these. */
  muxer muxer;
  AVCodecContext *codec;
  AVDictionary *options;
  AVPacket *packet;
  frame_pool coded_pool;
  AVFrame *coded;
  palette_maker *palette;
  sound sound;
  int64_t count, next_time;
} encoder;

weft_status encoder_describe(const weft_video_desc *desc, weft_video_info *info, weft_error *error) {
  encoder_choice choice;
  TRY(choose_encoder(desc, &choice, error));
  lay_out(choice.format, info);
  describe_tags(desc, &choice, info);
  info->is_lossless = choice.is_lossless;
  info->has_audio = holds_sound(choice.container);
  return WEFT_OK;
}

static weft_status written(const encoder *self, int result, weft_error *error) {
  if (result >= 0)
    return WEFT_OK;
  if (self->muxer.pipe && (result == AVERROR(EPIPE) || result == AVERROR(ETIMEDOUT)))
    return video_pipe_failed(self->desc.path, AVUNERROR(result), self->muxer.timeout, error);
  return fail(error, WEFT_IO, NOWHERE, "cannot write \"%s\": %s", self->desc.path, reason_for(result));
}

/* ---- Encoding ---- */

/* x265 learns how far decoding runs ahead of showing from its third frame, and gives a shorter clip
 * decoding times out of uninitialized memory. Such a clip has no frame out of order, so needs no lead. */
static bool lacks_decoding_times(const encoder *self) {
  return self->count < 3 && is_encoder(self->choice.codec, "libx265");
}

/* A NULL frame ends the stream. */
static int send_frame(encoder *self, const AVFrame *frame) {
  AV_TRY(avcodec_send_frame(self->codec, frame));
  int result;
  while ((result = avcodec_receive_packet(self->codec, self->packet)) >= 0) {
    self->packet->duration = 1;
    if (lacks_decoding_times(self))
      self->packet->dts = self->packet->pts;
    av_packet_rescale_ts(self->packet, self->codec->time_base, self->muxer.format->streams[0]->time_base);
    AV_TRY(av_interleaved_write_frame(self->muxer.format, self->packet));
  }
  return result == AVERROR(EAGAIN) || result == AVERROR_EOF ? 0 : result;
}

static int make_coded(encoder *self, const AVFrame *frame) {
  av_frame_unref(self->coded);
  AV_TRY(frame_pool_take(&self->coded_pool, self->coded));
  if (self->palette)
    palette_frame(self->palette, frame, self->coded);
  else
    repack_frame(frame, self->coded);
  return 0;
}

static bool drops_frames(const encoder *self) {
  return is_container(self->choice.container, "gif") && self->info.fps > MOST_GIF_FPS;
}

static int encode_frame(encoder *self, AVFrame *frame) {
  int64_t time =
      drops_frames(self) ? (int64_t)((double)self->count * MOST_GIF_FPS / self->info.fps) : self->count;
  self->count++;
  if (time < self->next_time)
    return 0;
  self->next_time = time + 1;
  if (self->coded_pool.buffers) {
    AV_TRY(make_coded(self, frame));
    frame = self->coded;
  }
  frame->pts = time;
  tag_frame(self->codec, frame);
  AV_TRY(send_frame(self, frame));
  return sound_write_until(&self->sound, (double)self->count / self->info.fps);
}

static int encode_end(encoder *self) {
  AV_TRY(send_frame(self, NULL));
  AV_TRY(sound_finish(&self->sound, (double)self->count / self->info.fps));
  return muxer_finish(&self->muxer);
}

static weft_status encode(void *context, AVFrame *frame, weft_error *error) {
  encoder *self = context;
  return written(self, frame ? encode_frame(self, frame) : encode_end(self), error);
}

/* ---- Starting ---- */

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
  return avcodec_open2(codec, choice->codec, &self->options);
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
  AV_TRY(hdr_tag_stream(&self->desc, stream));
  return metadata_tag_file(&self->desc.metadata, self->muxer.format, &self->muxer.options);
}

static void warn_of_losses(const encoder *self) {
  weft_error *warning = &self->sink->warning;
  if (drops_frames(self))
    error_set(warning, WEFT_UNSUPPORTED, NOWHERE,
              "a GIF plays at most %d frames a second, so \"%s\" leaves out some of the %.5g; give --fps %d "
              "or less",
              MOST_GIF_FPS, self->desc.path, self->info.fps, MOST_GIF_FPS);
  else if (self->info.full_range && !tells_full_range(&self->choice))
    error_set(
        warning, WEFT_UNSUPPORTED, NOWHERE,
        "\"%s\" is in full range, which %s in that container cannot say; whatever reads it must be told",
        self->desc.path, avcodec_get_name(self->choice.codec->id));
  else if (loses_fields(self->codec, self->choice.container))
    error_set(warning, WEFT_UNSUPPORTED, NOWHERE,
              "\"%s\" cannot say that it is interlaced; use fx.deinterlace, or write a .mkv", self->desc.path);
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
  return written(self, muxer_start(&self->muxer, self->sink), error);
}

/* `hardware` is NULL for an encoder in software. Frames come through it if `is_shared`. FFmpeg and the
 * encoders behind it read and write numbers by the thread's locale. */
static weft_status start(encoder *self, const video_hardware *hardware, bool is_shared, weft_error *error) {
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

static weft_status start_from_host(encoder *self, weft_error *error) {
  const hardware_kind *kind = hardware_kind_for(self->choice.codec);
  video_hardware *hardware = NULL;
  if (hardware_open(kind, NULL, &hardware) < 0)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "%s cannot encode \"%s\": %s; the codec %s needs none",
                self->choice.codec->name, self->desc.path, kind->lack,
                avcodec_get_name(self->choice.codec->id));
  weft_status status = start(self, hardware, false, error);
  hardware_close(hardware);
  return status;
}

/* A hardware encoder starts with its first frame, which shows on which GPU it must be. */
weft_status encoder_open(const weft_video_desc *desc, const weft_video_info *info, video_sink *sink,
                         void **made, weft_error *error) {
  encoder_choice choice;
  TRY(choose_encoder(desc, &choice, error));
  encoder *self = *made = malloc(sizeof *self);
  if (!self)
    return fail_memory(error);
  *self = (encoder){.desc = *desc,
                    .metadata = metadata_copy(&desc->metadata),
                    .choice = choice,
                    .info = *info,
                    .sink = sink,
                    .planes = av_frame_alloc(),
                    .frame = av_frame_alloc(),
                    .codec = avcodec_alloc_context3(choice.codec),
                    .packet = av_packet_alloc(),
                    .coded = av_frame_alloc()};
  self->desc.path = arena_text(&self->arena, desc->path);
  self->desc.options = arena_text(&self->arena, desc->options);
  self->desc.audio = arena_text(&self->arena, desc->audio);
  if (self->arena.failed || !self->metadata || metadata_has_failed(self->metadata) || !self->planes ||
      !self->frame || !self->codec || !self->packet || !self->coded)
    return fail_memory(error);
  self->desc.metadata = *self->metadata;
  if (hardware_kind_for(choice.codec))
    return WEFT_OK;
  TRY(start(self, NULL, false, error));
  return queue_create(encode, self, self->desc.path, &self->queue, error);
}

/* ---- Taking frames ---- */

/* An encoder may keep a frame, and Weft's memory is soon reused, so it gets a copy. */
static int renew_frame(encoder *self) {
  av_frame_unref(self->frame);
  return self->pool.buffers ? frame_pool_take(&self->pool, self->frame)
                            : av_hwframe_get_buffer(self->codec->hw_frames_ctx, self->frame, 0);
}

static int fill_from_host(encoder *self, const uint8_t *data) {
  AV_TRY(renew_frame(self));
  point_frame(self->planes, self->choice.format, &self->info, data);
  return self->pool.buffers ? av_frame_copy(self->frame, self->planes)
                            : av_hwframe_transfer_data(self->frame, self->planes, 0);
}

static int fill_from_gpu(encoder *self, video_hardware *hardware, const video_memory *memory) {
  AV_TRY(renew_frame(self));
  if (!self->frame->hw_frames_ctx || pool_of(self->frame)->device_ref->data != hardware->device->data)
    return AVERROR(EXDEV);
  return hardware_copy_in(hardware, memory, self->frame);
}

static weft_status finish(encoder *self, weft_error *error) {
  TRY(self->queue ? queue_finish(self->queue, error) : encode(self, NULL, error));
  double damaged_at = sound_damaged_at(&self->sound);
  if (damaged_at >= 0)
    error_set(&self->sink->warning, WEFT_DAMAGED, NOWHERE,
              "the sound of \"%s\" is damaged, so \"%s\" has a gap in it at frame %.0f", self->desc.audio,
              self->desc.path, floor(damaged_at * self->info.fps));
  return WEFT_OK;
}

weft_status encoder_add(void *made, const uint8_t *frame, weft_error *error) {
  encoder *self = made;
  TRY(self->muxer.format ? WEFT_OK : start_from_host(self, error));
  if (!frame)
    return finish(self, error);
  TRY(written(self, fill_from_host(self, frame), error));
  return self->queue ? queue_add(self->queue, self->frame, error) : encode(self, self->frame, error);
}

weft_status encoder_add_shared(void *made, video_hardware *hardware, const video_memory *frame,
                               weft_error *error) {
  encoder *self = made;
  TRY(self->muxer.format ? WEFT_OK : start(self, hardware, true, error));
  TRY(written(self, fill_from_gpu(self, hardware, frame), error));
  return encode(self, self->frame, error);
}

void encoder_flush(void *made) {
  encoder *self = made;
  if (self->queue)
    queue_end(self->queue);
}

void encoder_close(void *made) {
  encoder *self = made;
  if (!queue_destroy(self->queue))
    return;
  sound_close(&self->sound);
  av_frame_free(&self->planes);
  av_frame_free(&self->frame);
  av_frame_free(&self->coded);
  av_packet_free(&self->packet);
  av_dict_free(&self->options);
  avcodec_free_context(&self->codec);
  frame_pool_close(&self->pool);
  frame_pool_close(&self->coded_pool);
  free(self->palette);
  muxer_close(&self->muxer);
  weft_metadata_destroy(self->metadata);
  arena_free(&self->arena);
  free(self);
}
