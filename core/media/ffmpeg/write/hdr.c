/* The mastering display and the light levels of HDR10, in the stream and in the container. */
#include "base/attributes.h"
#include "media/ffmpeg/write/write.h"

#include <libavutil/mastering_display_metadata.h>

/* SMPTE ST 2086 counts chromaticities and luminances in these parts. */
enum { CHROMATICITY_PARTS = 50000, NIT_PARTS = 10000 };

/* HDR10 must name a display, so this one stands in for what is not known: all of Rec. 2020, to 1,000 nits. A
 * video that only passes on a tag claims none. */
static const double USUAL_PRIMARIES[8] = {0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329};
static const double USUAL_LUMINANCE[2] = {0.0001, 1000};

typedef struct hdr_values {
  bool has_display, has_levels;
  int primaries[8], luminance[2], levels[2];
} hdr_values;

static void count_parts(const double *numbers, int count, double parts, double most, int *counted) {
  for (int i = 0; i < count; i++)
    counted[i] = (int)lround(fmin(fmax(numbers[i] * parts, 0), most));
}

static hdr_values values_of(const weft_video_desc *desc, enum AVColorTransferCharacteristic curve) {
  const double *primaries = metadata_numbers(&desc->metadata, "mastering_primaries", 8);
  const double *luminance = metadata_numbers(&desc->metadata, "mastering_luminance", 2);
  const double *levels = metadata_numbers(&desc->metadata, "light_levels", 2);
  bool is_hdr = curve == AVCOL_TRC_SMPTE2084 || curve == AVCOL_TRC_ARIB_STD_B67;
  bool is_hdr10 = desc->space == WEFT_SPACE_PQ && !desc->tags.transfer;
  hdr_values values = {.has_display = is_hdr10 || (is_hdr && (primaries || luminance)),
                       .has_levels = is_hdr && levels};
  count_parts(primaries ? primaries : USUAL_PRIMARIES, 8, CHROMATICITY_PARTS, UINT16_MAX, values.primaries);
  count_parts(luminance ? luminance : USUAL_LUMINANCE, 2, NIT_PARTS, INT32_MAX, values.luminance);
  if (levels)
    count_parts(levels, 2, 1, UINT16_MAX, values.levels);
  return values;
}

int hdr_configure(const weft_video_desc *desc, const AVCodecContext *codec, AVDictionary **options) {
  hdr_values values = values_of(desc, codec->color_trc);
  bool is_x265 = is_encoder(codec->codec, "libx265");
  const int *xy = values.primaries;
  char setting[200];
  if (!is_x265 && !is_encoder(codec->codec, "libx264"))
    return 0;
  if (values.has_display) {
    snprintf(setting, sizeof setting, "%s=G(%d,%d)B(%d,%d)R(%d,%d)WP(%d,%d)L(%d,%d)",
             is_x265 ? "master-display" : "mastering-display", xy[2], xy[3], xy[4], xy[5], xy[0], xy[1],
             xy[6], xy[7], values.luminance[1], values.luminance[0]);
    AV_TRY(add_own_settings(codec->codec, options, setting));
  }
  snprintf(setting, sizeof setting, "%s=%d,%d", is_x265 ? "max-cll" : "cll", values.levels[0],
           values.levels[1]);
  return values.has_levels ? add_own_settings(codec->codec, options, setting) : 0;
}

/* FFmpeg 6.1 moved a stream's side data into its parameters. */
static void *add_side_data(AVStream *stream, enum AVPacketSideDataType type, size_t bytes) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
  AVPacketSideData *added = av_packet_side_data_new(&stream->codecpar->coded_side_data,
                                                    &stream->codecpar->nb_coded_side_data, type, bytes, 0);
  return added ? added->data : NULL;
#else
  return av_stream_new_side_data(stream, type, bytes);
#endif
}

static int tag_display(const hdr_values *values, AVStream *stream) {
  AVMasteringDisplayMetadata *display =
      add_side_data(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, sizeof *display);
  if (!display)
    return AVERROR(ENOMEM);
  *display = (AVMasteringDisplayMetadata){.min_luminance = {values->luminance[0], NIT_PARTS},
                                          .max_luminance = {values->luminance[1], NIT_PARTS},
                                          .has_primaries = true,
                                          .has_luminance = true};
  for (int i = 0; i < 8; i++) {
    AVRational *point = i < 6 ? display->display_primaries[i / 2] : display->white_point;
    point[i % 2] = av_make_q(values->primaries[i], CHROMATICITY_PARTS);
  }
  return 0;
}

static int tag_levels(const hdr_values *values, AVStream *stream) {
  AVContentLightMetadata *levels = add_side_data(stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, sizeof *levels);
  if (!levels)
    return AVERROR(ENOMEM);
  *levels = (AVContentLightMetadata){.MaxCLL = values->levels[0], .MaxFALL = values->levels[1]};
  return 0;
}

int hdr_tag_stream(const weft_video_desc *desc, AVStream *stream) {
  hdr_values values = values_of(desc, stream->codecpar->color_trc);
  AV_TRY(values.has_display ? tag_display(&values, stream) : 0);
  return values.has_levels ? tag_levels(&values, stream) : 0;
}
