/* Encoding frames into a container. An encoder in software has a thread of its own, which also writes the
 * file and its sound. One in hardware works on the host's, since its frames may lie in memory of the run. */
#include "media/ffmpeg/write/encoder.h"

weft_status encoder_describe(const weft_video_desc *desc, weft_video_info *info, weft_error *error) {
  encoder_choice choice;
  TRY(choose_encoder(desc, &choice, error));
  lay_out(choice.format, info);
  describe_tags(desc, &choice, info);
  info->is_lossless = choice.is_lossless;
  info->has_audio = holds_sound(choice.container);
  return WEFT_OK;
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
  return encoder_outcome(self, frame ? encode_frame(self, frame) : encode_end(self), error);
}

/* ---- Taking frames ---- */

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
  TRY(encoder_start(self, NULL, false, error));
  return queue_create(encode, self, self->desc.path, &self->queue, error);
}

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

/* Frames by which a file of sound may be short with no warning: a mix is seldom cut at the sample. */
#define SOUND_SLACK 1.5

static void warn_of_sound(const encoder *self) {
  double damaged_at = sound_damaged_at(&self->sound);
  if (damaged_at >= 0)
    error_set(video_sink_warning(self->sink), WEFT_DAMAGED, NOWHERE,
              "the sound of \"%s\" is damaged, so \"%s\" has a gap in it at frame %.0f", self->desc.audio,
              self->desc.path, floor(damaged_at * self->info.fps));
  double heard = sound_end(&self->sound) * self->info.fps;
  if (self->desc.needs_audio && self->sound.count && heard < (double)self->count - SOUND_SLACK)
    error_set(video_sink_warning(self->sink), WEFT_PAST_END, NOWHERE,
              "the sound of \"%s\" lasts for %.0f of the %lld frames of \"%s\", and the rest are silent",
              self->desc.audio, floor(heard + 1e-6), (long long)self->count, self->desc.path);
}

static weft_status finish(encoder *self, weft_error *error) {
  TRY(self->queue ? queue_finish(self->queue, error) : encode(self, NULL, error));
  warn_of_sound(self);
  return WEFT_OK;
}

weft_status encoder_add(void *made, const uint8_t *frame, weft_error *error) {
  encoder *self = made;
  TRY(self->muxer.format ? WEFT_OK : encoder_start_from_host(self, error));
  if (!frame)
    return finish(self, error);
  TRY(encoder_outcome(self, fill_from_host(self, frame), error));
  return self->queue ? queue_add(self->queue, self->frame, error) : encode(self, self->frame, error);
}

weft_status encoder_add_shared(void *made, video_hardware *hardware, const video_memory *frame,
                               weft_error *error) {
  encoder *self = made;
  TRY(self->muxer.format ? WEFT_OK : encoder_start(self, hardware, true, error));
  TRY(encoder_outcome(self, fill_from_gpu(self, hardware, frame), error));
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
