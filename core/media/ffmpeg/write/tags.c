/* What a stream says of its colour. */
#include "media/ffmpeg/write/write.h"

static weft_video_tags choose_tags(const weft_video_desc *desc, const encoder_choice *choice) {
  space_tags own = tags_of_space(desc->space);
  weft_video_tags tags = desc->tags;
  tags.primaries = tags.primaries ? tags.primaries : own.primaries;
  tags.transfer = tags.transfer ? tags.transfer : own.curve;
  if (av_pix_fmt_desc_get(choice->format)->flags & AV_PIX_FMT_FLAG_RGB)
    tags.matrix = AVCOL_SPC_RGB;
  else if (choice->codec->id == AV_CODEC_ID_MJPEG) /* JPEG knows no other */
    tags.matrix = AVCOL_SPC_BT470BG;
  else if (!tags.matrix)
    tags.matrix = tags.primaries == AVCOL_PRI_BT2020 ? AVCOL_SPC_BT2020_NCL : AVCOL_SPC_BT709;
  return tags;
}

void describe_tags(const weft_video_desc *desc, const encoder_choice *choice, weft_video_info *info) {
  info->tags = choose_tags(desc, choice);
  info->full_range = choice->is_full_range;
  if (info->tags.matrix == AVCOL_SPC_RGB)
    info->luma[0] = info->luma[1] = 0;
  else
    set_luma(info->tags.matrix, info);
  info->chroma_site[0] =
      choice->codec->id == AV_CODEC_ID_MJPEG ? 0.5 * ((1 << info->chroma_shift[0]) - 1) : 0;
  info->chroma_site[1] = 0.5 * ((1 << info->chroma_shift[1]) - 1);
  if (video_keeps_chroma(desc, info))
    memcpy(info->chroma_site, desc->like.chroma_site, sizeof info->chroma_site);
}

static enum AVChromaLocation chroma_location(const weft_video_info *info) {
  bool is_centred = info->chroma_site[0] > 0;
  double last_row = (1 << info->chroma_shift[1]) - 1;
  if (last_row > 0 && info->chroma_site[1] == 0)
    return is_centred ? AVCHROMA_LOC_TOP : AVCHROMA_LOC_TOPLEFT;
  if (last_row > 0 && info->chroma_site[1] == last_row)
    return is_centred ? AVCHROMA_LOC_BOTTOM : AVCHROMA_LOC_BOTTOMLEFT;
  return is_centred ? AVCHROMA_LOC_CENTER : AVCHROMA_LOC_LEFT;
}

void write_tags(const weft_video_info *info, AVCodecContext *codec) {
  codec->color_primaries = info->tags.primaries;
  codec->color_trc = info->tags.transfer;
  codec->colorspace = info->tags.matrix;
  codec->color_range = info->full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  if (info->tags.matrix != AVCOL_SPC_RGB)
    codec->chroma_sample_location = chroma_location(info);
}

/* QuickTime's colour tag has no place for the range, and the decoders of ProRes and DNxHD ask no container.
 */
bool tells_full_range(const encoder_choice *choice) {
  const char *codec = avcodec_get_name(choice->codec->id);
  const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(choice->format);
  if (about->flags & AV_PIX_FMT_FLAG_RGB || about->nb_components < 3 ||
      av_match_name(codec, "h264,hevc,vp9,av1,mjpeg"))
    return true;
  return is_container(choice->container, "matroska,webm") &&
         !av_match_name(codec, "prores,dnxhd,mpeg1video,mpeg2video");
}

/* Some encoders go by each frame's tags and not by their own. FFmpeg 6.1 made flags of the fields. */
void tag_frame(const AVCodecContext *codec, AVFrame *frame) {
  bool is_top_first = codec->field_order == AV_FIELD_TB;
  bool has_fields = is_top_first || codec->field_order == AV_FIELD_BT;
  frame->color_range = codec->color_range;
  frame->color_primaries = codec->color_primaries;
  frame->color_trc = codec->color_trc;
  frame->colorspace = codec->colorspace;
  frame->chroma_location = codec->chroma_sample_location;
  frame->sample_aspect_ratio = codec->sample_aspect_ratio;
  frame->quality = codec->global_quality;
#ifdef AV_FRAME_FLAG_INTERLACED
  frame->flags |=
      (has_fields ? AV_FRAME_FLAG_INTERLACED : 0) | (is_top_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
#else
  frame->interlaced_frame = has_fields;
  frame->top_field_first = is_top_first;
#endif
}
