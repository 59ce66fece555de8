/* What a stream says of its colour and orientation. */
#include "media/ffmpeg/module.h"

#include <libavutil/csp.h>

/* By weft_space. */
static const space_tags SPACES[] = {
    {AVCOL_TRC_LINEAR, AVCOL_PRI_BT709},     {AVCOL_TRC_IEC61966_2_1, AVCOL_PRI_BT709},
    {AVCOL_TRC_BT709, AVCOL_PRI_BT709},      {AVCOL_TRC_IEC61966_2_1, AVCOL_PRI_SMPTE432},
    {AVCOL_TRC_SMPTE2084, AVCOL_PRI_BT2020}, {AVCOL_TRC_ARIB_STD_B67, AVCOL_PRI_BT2020}};

/* FFmpeg 6.1 moved a stream's side data into its parameters. */
const void *stream_side_data(const AVStream *stream, enum AVPacketSideDataType type) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
  const AVPacketSideData *found =
      av_packet_side_data_get(stream->codecpar->coded_side_data, stream->codecpar->nb_coded_side_data, type);
  return found ? found->data : NULL;
#else
  return av_stream_get_side_data(stream, type, NULL);
#endif
}

/* It also made flags of a frame's fields that the next two read. */
bool is_key_frame(const AVFrame *frame) {
#ifdef AV_FRAME_FLAG_KEY
  return frame->flags & AV_FRAME_FLAG_KEY;
#else
  return frame->key_frame;
#endif
}

video_fields fields_of_frame(const AVFrame *frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  bool has_fields = frame->flags & AV_FRAME_FLAG_INTERLACED;
  bool is_top_first = frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
  bool has_fields = frame->interlaced_frame;
  bool is_top_first = frame->top_field_first;
#endif
  return !has_fields ? VIDEO_NO_FIELDS : is_top_first ? VIDEO_TOP_FIRST : VIDEO_BOTTOM_FIRST;
}

/* FFmpeg's own programs write AV_FIELD_TB for a top field that comes first, and read it so. */
video_fields fields_of_tag(enum AVFieldOrder tag) {
  if (tag == AV_FIELD_TT || tag == AV_FIELD_TB)
    return VIDEO_TOP_FIRST;
  return tag == AV_FIELD_BB || tag == AV_FIELD_BT ? VIDEO_BOTTOM_FIRST : VIDEO_NO_FIELDS;
}

void set_luma(enum AVColorSpace matrix, weft_video_info *info) {
  const AVLumaCoefficients *luma = av_csp_luma_coeffs_from_avcsp(matrix);
  if (luma && matrix != AVCOL_SPC_RGB) {
    info->luma[0] = av_q2d(luma->cr);
    info->luma[1] = av_q2d(luma->cb);
  }
}

static void read_orientation(const AVStream *stream, weft_video_info *info) {
  const int32_t *matrix = stream_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX);
  bool turned = matrix && labs(matrix[1]) > labs(matrix[0]);
  for (int i = 0; matrix && i < 4; i++)
    info->orientation[i] = (i == 1 || i == 2) != turned ? 0 : matrix[i + i / 2] < 0 ? -1 : 1;
}

static void read_primaries(enum AVColorPrimaries tag, weft_video_info *info) {
  const AVColorPrimariesDesc *about = av_csp_primaries_desc_from_id(tag);
  for (size_t i = 0; about && i < 4; i++) {
    AVCIExy point = (AVCIExy[]){about->prim.r, about->prim.g, about->prim.b, about->wp}[i];
    info->primaries[2 * i] = av_q2d(point.x);
    info->primaries[2 * i + 1] = av_q2d(point.y);
  }
}

static void read_curve(enum AVColorTransferCharacteristic curve, bool is_rgb, weft_video_facts *facts) {
  weft_video_info *info = &facts->info;
  info->transfer = is_rgb && curve == AVCOL_TRC_UNSPECIFIED ? WEFT_SPACE_SRGB : WEFT_SPACE_REC709;
  for (size_t i = COUNT_OF(SPACES); i-- > 0;)
    info->transfer = SPACES[i].curve == curve ? (weft_space)i : info->transfer;
  info->gamma = curve == AVCOL_TRC_GAMMA22 ? 2.2 : curve == AVCOL_TRC_GAMMA28 ? 2.8 : 0;
  if (curve == AVCOL_TRC_LOG || curve == AVCOL_TRC_LOG_SQRT || curve == AVCOL_TRC_SMPTE428)
    facts->odd_curve = av_color_transfer_name(curve);
}

static void read_siting(enum AVChromaLocation site, weft_video_info *info) {
  double across =
      site == AVCHROMA_LOC_CENTER || site == AVCHROMA_LOC_TOP || site == AVCHROMA_LOC_BOTTOM ? 0.5 : 0;
  double down = site >= AVCHROMA_LOC_BOTTOMLEFT ? 1 : site >= AVCHROMA_LOC_TOPLEFT ? 0 : 0.5;
  info->chroma_site[0] = across * ((1 << info->chroma_shift[0]) - 1);
  info->chroma_site[1] = down * ((1 << info->chroma_shift[1]) - 1);
}

static void fill_in(const AVCodecParameters *outer, AVFrame *frame) {
  if (frame->color_trc == AVCOL_TRC_UNSPECIFIED)
    frame->color_trc = outer->color_trc;
  if (frame->colorspace == AVCOL_SPC_UNSPECIFIED)
    frame->colorspace = outer->color_space;
  if (frame->color_primaries == AVCOL_PRI_UNSPECIFIED)
    frame->color_primaries = outer->color_primaries;
}

bool read_tags(const AVStream *stream, AVFrame *frame, enum AVPixelFormat format, weft_video_facts *facts) {
  weft_video_info *info = &facts->info;
  bool is_rgb = av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_RGB;
  fill_in(stream->codecpar, frame);
  info->tags = (weft_video_tags){frame->color_primaries, frame->color_trc, frame->colorspace};
  read_orientation(stream, info);
  read_primaries(frame->color_primaries, info);
  read_curve(frame->color_trc, is_rgb, facts);
  read_siting(frame->chroma_location, info);
  set_luma(frame->colorspace, info);
  if (is_rgb)
    info->luma[0] = info->luma[1] = 0;
  info->full_range = is_rgb || frame->color_range == AVCOL_RANGE_JPEG;
  return frame->colorspace != AVCOL_SPC_YCGCO && frame->colorspace <= AVCOL_SPC_BT2020_NCL;
}

space_tags tags_of_space(weft_space space) {
  return SPACES[space];
}
