/* A video's facts, from its container and its first frame. */
#include "media/ffmpeg/describe.h"

/* Planes that are only in the wrong byte order stay planes, since RGB would lose what is outside its range.
 */
static enum AVPixelFormat choose_layout(enum AVPixelFormat format, weft_video_info *info) {
  if (!lay_out(format, info))
    format = av_pix_fmt_swap_endianness(format);
  if (!lay_out(format, info))
    format = AV_PIX_FMT_RGBA64LE;
  lay_out(format, info);
  return format;
}

/* Returns their order. In H.264 and MPEG-2 each frame says whether it has fields, and a broadcast has both
 * kinds; other frames may leave it to their container. */
static video_fields read_fields(const cursor *cursor, const video_timing *timing, delivery *delivery,
                                weft_video_facts *facts) {
  const AVCodecParameters *outer = cursor->demuxer.stream->codecpar;
  video_fields own = fields_of_frame(cursor->frame);
  video_fields tagged = fields_of_tag(outer->field_order);
  bool always_tells = outer->codec_id == AV_CODEC_ID_H264 || outer->codec_id == AV_CODEC_ID_MPEG2VIDEO;
  facts->has_fields = own != VIDEO_NO_FIELDS || tagged != VIDEO_NO_FIELDS || timing->has_fields;
  delivery->frames_tell_fields = facts->has_fields && (own != VIDEO_NO_FIELDS || always_tells);
  return own != VIDEO_NO_FIELDS ? own : tagged;
}

static double lead_in(const AVStream *stream, int64_t first_time) {
  if (first_time == AV_NOPTS_VALUE || stream->start_time == AV_NOPTS_VALUE)
    return 0;
  return fmax((double)first_time - (double)stream->start_time, 0) * av_q2d(stream->time_base);
}

weft_status describe_video(const char *path, const cursor *cursor, const video_timing *timing,
                           delivery *delivery, video_reader *reader, weft_error *error) {
  AVFormatContext *format = cursor->demuxer.format;
  AVStream *stream = cursor->demuxer.stream;
  AVFrame *frame = cursor->frame;
  weft_video_info *info = &reader->facts.info;
  if (MAX(frame->width, frame->height) > VIDEO_MAX_SIZE)
    return fail(error, WEFT_LIMIT, NOWHERE, "\"%s\" is %dx%d, past a video's limit of %d pixels a side", path,
                frame->width, frame->height, VIDEO_MAX_SIZE);
  *info = video_untagged(frame->width, frame->height);
  delivery->layout = choose_layout(frame->format, info);
  info->fps = timing->rate;
  info->frames = timing->length;
  reader->facts.lead_in = lead_in(stream, timing->first_time);
  for (unsigned i = 0; i < format->nb_streams; i++)
    info->has_audio |= is_sound(format->streams[i]);
  if (!read_tags(stream, frame, delivery->layout, &reader->facts))
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "\"%s\" has the matrix %s, which Weft cannot undo", path,
                av_color_space_name(frame->colorspace));
  video_fields order = read_fields(cursor, timing, delivery, &reader->facts);
  read_metadata(format, stream, frame, order, info, reader->metadata);
  return WEFT_OK;
}
