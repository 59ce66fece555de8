/* What a stream says of its colour. */
#include "media/ffmpeg/write/write.h"

#include <libavutil/csp.h>
#include <libavutil/mastering_display_metadata.h>

/* The display that HDR10 files claim to have been mastered on: all of Rec. 2020, from 0.0001 to 1,000 nits.
 */
#define X265_MASTERING "master-display=G(8500,39850)B(6550,2300)R(35400,14600)WP(15635,16450)L(10000000,1)"

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
static void *add_side_data(AVStream *stream, enum AVPacketSideDataType type, size_t bytes) {
  AVPacketSideData *added = av_packet_side_data_new(&stream->codecpar->coded_side_data,
                                                    &stream->codecpar->nb_coded_side_data, type, bytes, 0);
  return added ? added->data : NULL;
}
#else
#define add_side_data(stream, type, bytes) ((void *)av_stream_new_side_data(stream, type, bytes))
#endif

enum AVColorSpace matrix_for(weft_space space) {
  return tags_of_space(space).primaries == AVCOL_PRI_BT2020 ? AVCOL_SPC_BT2020_NCL : AVCOL_SPC_BT709;
}

void write_tags(weft_space space, AVCodecContext *codec, AVDictionary **options) {
  codec->color_trc = tags_of_space(space).curve;
  codec->color_primaries = tags_of_space(space).primaries;
  codec->colorspace = matrix_for(space);
  codec->color_range = AVCOL_RANGE_MPEG;
  codec->chroma_sample_location = AVCHROMA_LOC_LEFT;
  if (!strcmp(codec->codec->name, "libx265"))
    av_dict_set(options, "x265-params",
                space == WEFT_SPACE_PQ ? "log-level=none:hdr10=1:" X265_MASTERING : "log-level=none", 0);
}

int write_mastering(weft_space space, AVStream *stream) {
  if (space != WEFT_SPACE_PQ)
    return 0;
  const AVColorPrimariesDesc *about = av_csp_primaries_desc_from_id(AVCOL_PRI_BT2020);
  AVMasteringDisplayMetadata *display =
      add_side_data(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, sizeof *display);
  if (!display)
    return AVERROR(ENOMEM);
  AVPrimaryCoefficients corners = about->prim;
  *display = (AVMasteringDisplayMetadata){
      {{corners.r.x, corners.r.y}, {corners.g.x, corners.g.y}, {corners.b.x, corners.b.y}},
      {about->wp.x, about->wp.y},
      {1, 10000},
      {1000, 1},
      true,
      true};
  return 0;
}
