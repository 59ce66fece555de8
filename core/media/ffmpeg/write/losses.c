/* Which codecs and containers have no place for the field order, the pixels' aspect or the timecode. */
#include "media/ffmpeg/write/write.h"

/* Broadcast's standards disagree by this much on the width of a picture of 4:3. */
#define SHAPE_TOLERANCE 0.03

/* Only FFV1's later versions, which have a header, tell of fields. FFmpeg labels all ProRes in MXF as whole
 * frames. */
static bool tells_fields(const AVCodecContext *codec, const AVOutputFormat *container) {
  if (is_codec(codec->codec_id, "prores") && is_container(container, "mxf"))
    return false;
  if (codec->flags & AV_CODEC_FLAG_INTERLACED_DCT ||
      (is_codec(codec->codec_id, "ffv1") && codec->extradata_size))
    return true;
  return is_container(container, "matroska") ||
         (is_container(container, "mov,mp4") && !is_codec(codec->codec_id, "h264,dnxhd"));
}

static bool has_shape(const AVCodecContext *codec, double shape) {
  double own = av_q2d(codec->sample_aspect_ratio) * codec->width / codec->height;
  return fabs(own / shape - 1) < SHAPE_TOLERANCE;
}

/* In MXF, FFmpeg gives DNxHR square pixels and DNxHD a picture of 16:9, whatever it is told. MPEG-2 has a
 * short list of shapes, and MXF takes its word. */
static bool tells_aspect(const AVCodecContext *codec, const AVOutputFormat *container) {
  if (is_container(container, "mov,mp4,ipod,avif,matroska,webm,avi,nut,asf,gif,apng"))
    return true;
  if (is_codec(codec->codec_id, "dnxhd"))
    return codec->profile <= 0 && has_shape(codec, 16.0 / 9);
  if (is_codec(codec->codec_id, "mpeg2video"))
    return has_shape(codec, 4.0 / 3) || has_shape(codec, 16.0 / 9) || has_shape(codec, 2.21);
  return is_container(container, "mxf") || is_codec(codec->codec_id, "h264,hevc,mpeg4,mjpeg,theora");
}

bool holds_timecode(const AVOutputFormat *container) {
  return is_container(container, "mov,mp4,ipod,matroska,webm,mxf,avi,nut,flv,ogg,ogv,asf,dv,gxf");
}

/* Nobody looks for one in an animated picture. */
static bool loses_timecode(const AVCodecContext *codec, const AVOutputFormat *container) {
  return !holds_timecode(container) && !is_encoder(codec->codec, "mpeg2video") &&
         !is_container(container, "gif,apng,webp,avif");
}

void warn_of_lost_metadata(const weft_video_desc *desc, const AVCodecContext *codec,
                           const AVOutputFormat *container, video_sink *sink) {
  const char *timecode = metadata_text(&desc->metadata, "timecode");
  double aspect = video_pixel_aspect(&desc->metadata);
  if (video_fields_of(&desc->metadata) != VIDEO_NO_FIELDS && !tells_fields(codec, container))
    error_set(video_sink_warning(sink), WEFT_UNSUPPORTED, NOWHERE,
              "\"%s\" cannot say that it is interlaced; use fx.deinterlace, or write ProRes in a .mov",
              desc->path);
  if (aspect != 1 && !tells_aspect(codec, container))
    error_set(video_sink_warning(sink), WEFT_UNSUPPORTED, NOWHERE,
              "\"%s\" cannot say that its pixels are %.4g times as wide as high; resize it, or write a .mov",
              desc->path, aspect);
  if (timecode && loses_timecode(codec, container))
    error_set(video_sink_warning(sink), WEFT_UNSUPPORTED, NOWHERE,
              "\"%s\" has no place for the timecode %s; write a .mov, or give the output "
              "metadata = { timecode = false }",
              desc->path, timecode);
}
