#include "media/ffmpeg/write/sound.h"

/* For an encoder that takes any number. */
enum { USUAL_FRAME_SAMPLES = 1024 };

/* Readers of Matroska take Opus's delay off every time, and before FFmpeg 6 its writer does not add it. */
static int write_packet(const sound_track *track, AVFormatContext *to, AVPacket *packet, AVRational tick) {
  const AVCodecParameters *about = track->stream->codecpar;
  if (LIBAVFORMAT_VERSION_MAJOR < 60 && about->codec_id == AV_CODEC_ID_OPUS &&
      is_container(to->oformat, "matroska,webm"))
    packet->dts = packet->pts =
        av_sat_add64(packet->pts, av_rescale_q(about->initial_padding, av_make_q(1, 48000), tick));
  packet->stream_index = track->stream->index;
  av_packet_rescale_ts(packet, tick, track->stream->time_base);
  return av_interleaved_write_frame(to, packet);
}

/* ---- Copying ---- */

/* A packet cannot be cut, so sound is copied only if all of it is wanted. Lossless sound that comes with no
 * picture loses nothing by being encoded, and is then padded to the video's end. Damaged sound is
 * encoded too, so that its gaps are filled. In PCM there is no damage to find. */
static bool can_copy(const sound_source *source, const AVOutputFormat *container, double start,
                     double seconds) {
  const AVCodecParameters *about = source->stream->codecpar;
  return start == 0 && holds_as_it_is(container, about) && source_fits(source, seconds) &&
         (source->picture || !is_lossless_sound(about->codec_id)) &&
         (av_get_exact_bits_per_sample(about->codec_id) || source_is_whole(source));
}

static int open_copy(sound_track *track) {
  AV_TRY(avcodec_parameters_copy(track->stream->codecpar, track->source.stream->codecpar));
  track->stream->codecpar->codec_tag = 0;
  track->stream->time_base = av_make_q(1, track->stream->codecpar->sample_rate);
  return 0;
}

/* Packets from before the origin go too, with times below zero: a decoder needs them for the first samples.
 */
static int copy_until(sound_track *track, AVFormatContext *to, double seconds) {
  AVPacket *packet = track->source.packet;
  AVRational tick = track->source.stream->time_base;
  int64_t origin = llround(track->source.origin / av_q2d(tick));
  while (track->is_packet_held || source_read(&track->source) >= 0) {
    if (packet->pts == AV_NOPTS_VALUE)
      continue;
    if ((track->is_packet_held = ((double)packet->pts - (double)origin) * av_q2d(tick) >= seconds))
      break;
    packet->dts = packet->pts = av_sat_sub64(packet->pts, origin);
    track->copied_end = ((double)packet->pts + (double)packet->duration) * av_q2d(tick);
    AV_TRY(write_packet(track, to, packet, tick));
  }
  return 0;
}

/* ---- Encoding ---- */

static int frame_samples(const sound_track *track) {
  return track->encoder->frame_size ? track->encoder->frame_size : USUAL_FRAME_SAMPLES;
}

static int open_encoded(sound_track *track, const AVOutputFormat *container, double start) {
  AV_TRY(open_sound_encoder(container, track->source.stream->codecpar, &track->encoder));
  AV_TRY(avcodec_parameters_from_context(track->stream->codecpar, track->encoder));
  track->stream->time_base = track->encoder->time_base;
  if (!(track->frame = av_frame_alloc()) || !(track->packet = av_packet_alloc()))
    return AVERROR(ENOMEM);
  track->frame->format = track->encoder->sample_fmt;
  track->frame->sample_rate = track->encoder->sample_rate;
  track->frame->nb_samples = frame_samples(track);
  AV_TRY(av_channel_layout_copy(&track->frame->ch_layout, &track->encoder->ch_layout));
  AV_TRY(av_frame_get_buffer(track->frame, 0));
  return samples_create(&track->source, track->encoder, start, &track->samples);
}

/* An encoder's delay shows as times below zero, which the muxer hides. A NULL frame ends the track. */
static int encode(sound_track *track, AVFormatContext *to, const AVFrame *frame) {
  AV_TRY(avcodec_send_frame(track->encoder, frame));
  int result;
  while ((result = avcodec_receive_packet(track->encoder, track->packet)) >= 0)
    AV_TRY(write_packet(track, to, track->packet, track->encoder->time_base));
  return result == AVERROR(EAGAIN) || result == AVERROR_EOF ? 0 : result;
}

/* Only the last frame may be short. */
static int encode_until(sound_track *track, AVFormatContext *to, double seconds, bool is_last) {
  int64_t end = llround(seconds * track->encoder->sample_rate);
  while (end - track->encoded >= (is_last ? 1 : frame_samples(track))) {
    AV_TRY(av_frame_make_writable(track->frame));
    track->frame->pts = track->encoded;
    track->frame->nb_samples = (int)MIN(end - track->encoded, frame_samples(track));
    track->encoded += track->frame->nb_samples;
    AV_TRY(samples_read(track->samples, track->frame));
    AV_TRY(encode(track, to, track->frame));
  }
  return is_last ? encode(track, to, NULL) : 0;
}

/* ---- All the tracks ---- */

static int open_track(sound_track *track, double start, double seconds, AVFormatContext *to) {
  if (!(track->stream = avformat_new_stream(to, NULL)))
    return AVERROR(ENOMEM);
  const AVStream *from = track->source.stream;
  track->stream->disposition = from->disposition;
  AV_TRY(av_dict_set(&track->stream->metadata, "language", option_value(from->metadata, "language"), 0));
  AV_TRY(av_dict_set(&track->stream->metadata, "title", option_value(from->metadata, "title"), 0));
  return can_copy(&track->source, to->oformat, start, seconds) ? open_copy(track)
                                                               : open_encoded(track, to->oformat, start);
}

static weft_status unreadable(const char *path, int result, weft_error *error) {
  return fail(error, result == AVERROR(ENOENT) ? WEFT_MISSING_FILE : WEFT_BAD_FILE, NOWHERE,
              "cannot read the sound of \"%s\": %s", path,
              result == AVERROR(ESPIPE) ? "it is not a regular file" : reason_for(result));
}

static weft_status add_track(sound *self, const weft_video_desc *desc, double seconds, weft_error *error) {
  sound_track *track = &self->tracks[self->count];
  int result = source_open(&track->source, desc->audio, self->count++);
  if (result < 0)
    return unreadable(desc->audio, result, error);
  if ((result = open_track(track, desc->audio_start, seconds, self->to)) >= 0)
    return WEFT_OK;
  return fail(error, WEFT_UNSUPPORTED, NOWHERE,
              "cannot put the %s sound of \"%s\" in \"%s\": %s; write a .mkv, or add --no-audio",
              avcodec_get_name(track->source.stream->codecpar->codec_id), desc->audio, desc->path,
              reason_for(result));
}

weft_status sound_open(sound *self, const weft_video_desc *desc, double seconds, AVFormatContext *to,
                       weft_error *error) {
  self->to = to;
  int count = desc->audio && holds_sound(to->oformat) ? count_sounds(desc->audio) : 0;
  if (count < 0)
    return unreadable(desc->audio, count, error);
  if (count == 0 && desc->audio && desc->needs_audio && holds_sound(to->oformat))
    return fail(error, WEFT_BAD_FILE, NOWHERE, "\"%s\" has no sound", desc->audio);
  if (count > MOST_SOUND_TRACKS)
    return fail(error, WEFT_LIMIT, NOWHERE, "\"%s\" has %d tracks of sound, past the limit of %d",
                desc->audio, count, MOST_SOUND_TRACKS);
  for (int i = 0; i < count; i++)
    TRY(add_track(self, desc, seconds, error));
  return WEFT_OK;
}

int sound_write_until(sound *self, double seconds) {
  for (sound_track *track = self->tracks; track < self->tracks + self->count; track++)
    AV_TRY(track->encoder ? encode_until(track, self->to, seconds, false)
                          : copy_until(track, self->to, seconds));
  return 0;
}

int sound_finish(sound *self, double seconds) {
  for (sound_track *track = self->tracks; track < self->tracks + self->count; track++)
    AV_TRY(track->encoder ? encode_until(track, self->to, seconds, true)
                          : copy_until(track, self->to, seconds + SOUND_OVERHANG_SECONDS));
  return 0;
}

double sound_damaged_at(const sound *self) {
  for (const sound_track *track = self->tracks; track < self->tracks + self->count; track++)
    if (track->samples && samples_damaged_at(track->samples) >= 0)
      return (double)samples_damaged_at(track->samples) / track->encoder->sample_rate;
  return -1;
}

double sound_end(const sound *self) {
  double end = 0;
  for (const sound_track *track = self->tracks; track < self->tracks + self->count; track++)
    end = fmax(end, track->samples ? (double)samples_end(track->samples) / track->encoder->sample_rate
                                   : track->copied_end);
  return end;
}

void sound_close(sound *self) {
  for (sound_track *track = self->tracks; track < self->tracks + self->count; track++) {
    samples_destroy(track->samples);
    avcodec_free_context(&track->encoder);
    av_frame_free(&track->frame);
    av_packet_free(&track->packet);
    source_close(&track->source);
  }
}
