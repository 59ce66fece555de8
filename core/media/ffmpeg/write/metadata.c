/* Where each container keeps the timecode, the reel, the pixels' aspect, the field order and other tags. */
#include "base/attributes.h"
#include "media/ffmpeg/write/write.h"

#include <libavutil/bprint.h>
#include <libavutil/timecode.h>

/* These have places of their own, or tell of the file that the picture came from. */
#define NO_TAGS                                                                                              \
  COMMON_NAMES                                                                                               \
  ","                                                                                                        \
  "encoder,duration,major_brand,minor_version,compatible_brands,handler_name,vendor_id,alpha_mode"

/* QuickTime and MP4 have atoms for these. Any other needs the newer list of keys, which fewer players show.
 */
#define ATOM_TAGS "title,artist,album,comment,copyright,date,genre,creation_time"

/* A muxer leaves out a timecode that it cannot count from, and says nothing. */
weft_status metadata_check(const weft_video_desc *desc, AVRational rate, weft_error *error) {
  const char *text = metadata_text(&desc->metadata, "timecode");
  AVTimecode timecode;
  int result = text ? av_timecode_init_from_string(&timecode, rate, text, NULL) : 0;
  if (result >= 0)
    return WEFT_OK;
  return fail(error, WEFT_BAD_VALUE, NOWHERE,
              "\"%s\" cannot have the timecode %s at %.5g frames a second: %s", desc->path, text,
              av_q2d(rate), reason_for(result));
}

/* DNxHR has no fields, and a field of H.264 must have whole rows of chroma. The others code the woven frame,
 * and the container says that it has fields. */
static bool codes_fields(const AVCodecContext *codec, const AVDictionary *options) {
  const char *profile = option_value(options, "profile");
  if (is_encoder(codec->codec, "dnxhd"))
    return !find_profile(codec->codec_id, profile);
  if (is_encoder(codec->codec, "libx264,libx264rgb"))
    return codec->height % (2 << av_pix_fmt_desc_get(codec->pix_fmt)->log2_chroma_h) == 0 &&
           !(profile && !strcmp(profile, "baseline"));
  return is_encoder(codec->codec, "prores_ks,prores_aw,mpeg2video,mpeg4");
}

void metadata_configure(const weft_metadata *metadata, const AVDictionary *options, AVCodecContext *codec) {
  codec->sample_aspect_ratio = av_d2q(video_pixel_aspect(metadata), VIDEO_ASPECT_PARTS);
  video_fields fields = video_fields_of(metadata);
  /* The orders with two letters that differ are those of fields woven into one frame. */
  codec->field_order = fields == VIDEO_TOP_FIRST      ? AV_FIELD_TB
                       : fields == VIDEO_BOTTOM_FIRST ? AV_FIELD_BT
                                                      : AV_FIELD_PROGRESSIVE;
  if (fields != VIDEO_NO_FIELDS && codes_fields(codec, options))
    codec->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
}

int metadata_time_groups(const weft_metadata *metadata, const encoder_choice *choice,
                         AVDictionary **options) {
  const char *timecode = metadata_text(metadata, "timecode");
  if (!timecode || holds_timecode(choice->container) || !is_encoder(choice->codec, "mpeg2video"))
    return 0;
  return av_dict_set(options, "gop_timecode", timecode, AV_DICT_DONT_OVERWRITE);
}

static int set_tag(AVDictionary **tags, const char *prefix, const weft_attribute *attribute) {
  char *key = av_asprintf("%s%s", prefix, attribute->name);
  AVBPrint value;
  av_bprint_init(&value, 0, AV_BPRINT_SIZE_UNLIMITED);
  if (attribute->text)
    av_bprintf(&value, "%s", attribute->text);
  for (uint32_t i = 0; !attribute->text && i < attribute->number_count; i++)
    av_bprintf(&value, "%s%.15g", i ? " " : "", attribute->numbers[i]);
  int result = key && av_bprint_is_complete(&value) ? av_dict_set(tags, key, value.str, 0) : AVERROR(ENOMEM);
  av_bprint_finalize(&value, NULL);
  av_free(key);
  return result;
}

/* QuickTime and MP4 make a track of the stream's timecode, and QuickTime names its source after the reel. */
static int tag_source(const weft_metadata *metadata, AVFormatContext *format) {
  bool has_track = is_container(format->oformat, "mov,mp4,ipod");
  AVDictionary **tags = has_track ? &format->streams[0]->metadata : &format->metadata;
  const char *timecode = metadata_text(metadata, "timecode");
  AV_TRY(av_dict_set(tags, "timecode", timecode, 0));
  return av_dict_set(tags, "reel_name", metadata_text(metadata, "reel"), 0);
}

int metadata_tag_file(const weft_metadata *metadata, AVFormatContext *format, AVDictionary **options) {
  const char *prefix = is_container(format->oformat, "mxf") ? "comment_" : "";
  const char *reel = metadata_text(metadata, "reel");
  bool needs_keys = reel && !(metadata_text(metadata, "timecode") && is_container(format->oformat, "mov"));
  AV_TRY(needs_keys ? av_dict_set(&format->metadata, "reel_name", reel, 0) : 0);
  for (uint32_t i = 0; i < metadata->count; i++) {
    const weft_attribute *attribute = &metadata->attributes[i];
    if (av_match_name(attribute->name, NO_TAGS))
      continue;
    AV_TRY(set_tag(&format->metadata, strcmp(attribute->name, "creation_time") ? prefix : "", attribute));
    needs_keys |= !av_match_name(attribute->name, ATOM_TAGS);
  }
  AV_TRY(needs_keys ? av_dict_set(options, "movflags", "+use_metadata_tags", AV_DICT_APPEND) : 0);
  return tag_source(metadata, format);
}
