/* What a video says of itself beside its colour, under the names of weft/metadata.h. */
#include "base/attributes.h"
#include "media/ffmpeg/module.h"

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>

/* ---- Tags ---- */

/* Those that are read under a common name, and texts that would pass for its numbers. */
#define COMMON_TAGS COMMON_NAMES ",reel_name"

/* Those that tell how this very file is put together, and would be false of any made from it. */
#define STRUCTURAL_TAGS                                                                                      \
  "major_brand,minor_version,compatible_brands,encoder,handler_name,vendor_id,language,rotate,alpha_mode,"   \
  "duration,bps,number_of_frames,number_of_bytes,operational_pattern_ul,uid,generation_uid,product_uid,"     \
  "material_package_umid,file_package_umid"

/* Matroska puts a language after the names of its statistics. */
static bool is_passed_on(const char *key) {
  char name[32];
  snprintf(name, sizeof name, "%.*s", (int)strcspn(key, "-"), key);
  return !av_match_name(key, COMMON_TAGS) && !av_match_name(name, STRUCTURAL_TAGS) &&
         !av_strstart(key, "_STATISTICS_", NULL);
}

static void pass_on(const AVDictionary *tags, weft_metadata *metadata) {
  for (const AVDictionaryEntry *tag = NULL; (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));)
    if (is_passed_on(tag->key))
      metadata_set_text(metadata, tag->key, tag->value);
}

static const char *tag_in(const AVDictionary *tags, const char *key) {
  const AVDictionaryEntry *tag = av_dict_get(tags, key, NULL, 0);
  return tag && *tag->value ? tag->value : NULL;
}

/* The picture's own, else the container's, else another stream's, such as a QuickTime timecode track's. */
static const char *find_tag(const AVFormatContext *format, const AVStream *stream, const char *key) {
  const char *value = tag_in(stream->metadata, key);
  if (!value)
    value = tag_in(format->metadata, key);
  for (unsigned i = 0; !value && i < format->nb_streams; i++)
    value = tag_in(format->streams[i]->metadata, key);
  return value;
}

static void read_timecode(const AVFormatContext *format, const AVStream *stream, const AVFrame *frame,
                          weft_metadata *metadata) {
  const char *timecode = find_tag(format, stream, "timecode");
  metadata_set_text(metadata, "timecode", timecode ? timecode : tag_in(frame->metadata, "timecode"));
  const char *reel = find_tag(format, stream, "reel_name");
  metadata_set_text(metadata, "reel", reel ? reel : find_tag(format, stream, "reel"));
}

/* ---- HDR ---- */

static const void *either_side_data(const AVStream *stream, enum AVPacketSideDataType outer,
                                    const AVFrame *frame, enum AVFrameSideDataType inner) {
  const AVFrameSideData *own = av_frame_get_side_data(frame, inner);
  return own ? own->data : stream_side_data(stream, outer);
}

static void read_mastering(const AVMasteringDisplayMetadata *display, weft_metadata *metadata) {
  double primaries[8];
  for (int i = 0; i < 8; i++)
    primaries[i] = av_q2d(i < 6 ? display->display_primaries[i / 2][i % 2] : display->white_point[i % 2]);
  if (display->has_primaries)
    metadata_set_numbers(metadata, "mastering_primaries", primaries, 8);
  if (display->has_luminance)
    metadata_set_numbers(metadata, "mastering_luminance",
                         (double[]){av_q2d(display->min_luminance), av_q2d(display->max_luminance)}, 2);
}

static void read_hdr(const AVStream *stream, const AVFrame *frame, weft_metadata *metadata) {
  const AVMasteringDisplayMetadata *display = either_side_data(
      stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
  const AVContentLightMetadata *levels =
      either_side_data(stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
  if (display)
    read_mastering(display, metadata);
  if (levels)
    metadata_set_numbers(metadata, "light_levels", (double[]){levels->MaxCLL, levels->MaxFALL}, 2);
}

/* ---- Geometry, as it is once the picture has been turned upright ---- */

static void read_aspect(AVRational aspect, const weft_video_info *info, weft_metadata *metadata) {
  if (aspect.num > 0 && aspect.den > 0 && aspect.num != aspect.den)
    metadata_set_number(metadata, "pixel_aspect", av_q2d(info->orientation[0] ? aspect : av_inv_q(aspect)));
}

/* On its side a picture has no fields of rows, and upside down its last row is its first. */
static void read_field_order(video_fields order, const weft_video_info *info, weft_metadata *metadata) {
  bool is_swapped = info->orientation[3] < 0 && info->height % 2 == 0;
  if (order != VIDEO_NO_FIELDS && info->orientation[0])
    metadata_set_text(metadata, "field_order", (order == VIDEO_TOP_FIRST) != is_swapped ? "top" : "bottom");
}

void read_metadata(AVFormatContext *format, AVStream *stream, AVFrame *frame, video_fields order,
                   const weft_video_info *info, weft_metadata *metadata) {
  read_timecode(format, stream, frame, metadata);
  read_hdr(stream, frame, metadata);
  read_aspect(av_guess_sample_aspect_ratio(format, stream, frame), info, metadata);
  read_field_order(order, info, metadata);
  metadata_set_number(metadata, "fps", info->fps);
  pass_on(format->metadata, metadata);
  pass_on(stream->metadata, metadata);
}
