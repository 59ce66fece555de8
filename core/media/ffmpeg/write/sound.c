#include "media/ffmpeg/write/write.h"

static int add_stream(AVFormatContext *to, const AVStream *from) {
  AVStream *copy = avformat_new_stream(to, NULL);
  if (!copy)
    return AVERROR(ENOMEM);
  AV_TRY(avcodec_parameters_copy(copy->codecpar, from->codecpar));
  copy->codecpar->codec_tag = 0;
  copy->time_base = from->time_base;
  const AVDictionaryEntry *language = av_dict_get(from->metadata, "language", NULL, 0);
  AV_TRY(language ? av_dict_set(&copy->metadata, "language", language->value, 0) : 0);
  return copy->index;
}

weft_status sound_open(sound_copy *sound, const weft_video_desc *desc, AVFormatContext *to,
                       weft_error *error) {
  if (!desc->audio || to->oformat->audio_codec == AV_CODEC_ID_NONE)
    return WEFT_OK;
  int picture = open_input(desc->audio, &sound->from);
  if (picture < 0)
    return fail(error, WEFT_BAD_FILE, NOWHERE, "cannot read the sound of \"%s\": %s", desc->audio,
                reason_for(picture));
  const AVStream *first = sound->from->streams[picture];
  sound->start =
      desc->audio_start +
      (first->start_time == AV_NOPTS_VALUE ? 0 : (double)first->start_time * av_q2d(first->time_base));
  sound->stream_count = sound->from->nb_streams;
  if (!(sound->streams = calloc(sound->stream_count, sizeof(int))) || !(sound->packet = av_packet_alloc()))
    return fail_memory(error);
  for (unsigned i = 0; i < sound->stream_count; i++) {
    AVStream *stream = sound->from->streams[i];
    enum AVCodecID codec = stream->codecpar->codec_id;
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO)
      stream->discard = AVDISCARD_ALL;
    else if (!avformat_query_codec(to->oformat, codec, FF_COMPLIANCE_NORMAL))
      return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                  "\"%s\" cannot hold the %s sound of \"%s\"; write a .mkv, or add --no-audio", desc->path,
                  avcodec_get_name(codec), desc->audio);
    else if ((sound->streams[i] = add_stream(to, stream)) < 0)
      return fail_memory(error);
  }
  return WEFT_OK;
}

/* Packets are whole, so the sound starts with the first that starts within the range. */
int sound_copy_until(sound_copy *sound, AVFormatContext *to, double seconds) {
  for (AVPacket *packet = sound->packet; packet && (packet->data || av_read_frame(sound->from, packet) >= 0);
       av_packet_unref(packet)) {
    int copy =
        (unsigned)packet->stream_index < sound->stream_count ? sound->streams[packet->stream_index] : 0;
    AVRational unit = sound->from->streams[packet->stream_index]->time_base;
    int64_t start = llround(sound->start / av_q2d(unit));
    if (!copy || packet->pts == AV_NOPTS_VALUE || packet->pts < start)
      continue;
    if ((double)(packet->pts - start) * av_q2d(unit) >= seconds)
      break;
    packet->dts = packet->pts -= start;
    packet->stream_index = copy;
    av_packet_rescale_ts(packet, unit, to->streams[copy]->time_base);
    AV_TRY(av_interleaved_write_frame(to, packet));
  }
  return 0;
}

void sound_close(sound_copy *sound) {
  av_packet_free(&sound->packet);
  avformat_close_input(&sound->from);
  free(sound->streams);
}
