/* Which pixel format a file gets. */
#include "media/ffmpeg/write/write.h"

#define NO_FORMAT AV_PIX_FMT_NONE

/* What a format's samples are, however they lie in memory. */
typedef struct samples {
  int depth, chroma_shift[2];
  bool is_rgb, is_grey, has_alpha;
} samples;

static samples samples_of(enum AVPixelFormat format) {
  const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
  return (samples){.depth = about->comp->depth,
                   .chroma_shift = {about->log2_chroma_w, about->log2_chroma_h},
                   .is_rgb = about->flags & AV_PIX_FMT_FLAG_RGB,
                   .is_grey = about->nb_components < 3,
                   .has_alpha = about->nb_components % 2 == 0};
}

/* Lower is better. Depth matters most, and then the kind of colour, alpha and chroma, in that order. */
static int distance(samples have, samples want) {
  int spare = have.depth - want.depth;
  return (spare < 0 ? -1000 * spare : spare) + 400 * (have.is_rgb != want.is_rgb) +
         200 * (have.is_grey != want.is_grey) + 100 * (have.has_alpha != want.has_alpha) +
         10 * (abs(have.chroma_shift[0] - want.chroma_shift[0]) +
               abs(have.chroma_shift[1] - want.chroma_shift[1]));
}

static enum AVPixelFormat next_known(enum AVPixelFormat format) {
  const AVPixFmtDescriptor *next = av_pix_fmt_desc_next(av_pix_fmt_desc_get(format));
  return next ? av_pix_fmt_desc_get_id(next) : NO_FORMAT;
}

/* FFmpeg's old way to say that the range is full. */
static bool is_jpeg_format(enum AVPixelFormat format) {
  return av_strstart(av_get_pix_fmt_name(format), "yuvj", NULL);
}

/* Whether a shader can write it: planar, or biplanar YUV. */
static bool is_direct(enum AVPixelFormat format) {
  const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
  return lay_out(format, &(weft_video_info){.width = 2, .height = 2}) && !is_jpeg_format(format) &&
         (about->flags & AV_PIX_FMT_FLAG_PLANAR || about->nb_components == 1);
}

static bool is_repackable(enum AVPixelFormat format) {
  const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
  const uint64_t plain =
      AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_ALPHA;
  bool whole_bytes = about->comp->depth == 8 || about->comp->depth == 16;
  return whole_bytes && !(about->flags & ~plain) && format != AV_PIX_FMT_UYYVYY411;
}

/* The format in which a shader writes the samples of this one, if there is any. */
static enum AVPixelFormat direct_twin(enum AVPixelFormat format) {
  if (is_direct(format))
    return format;
  for (enum AVPixelFormat each = next_known(NO_FORMAT); is_repackable(format) && each != NO_FORMAT;
       each = next_known(each))
    if (!distance(samples_of(each), samples_of(format)) && is_direct(each))
      return each;
  return NO_FORMAT;
}

/* FFmpeg 7.1 moved the list. NULL if the encoder has none. */
static const enum AVPixelFormat *listed_formats(const AVCodec *codec) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
  const void *formats = NULL;
  avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats, NULL);
  return formats;
#else
  return codec->pix_fmts;
#endif
}

static bool lists_yuv(const AVCodec *codec) {
  for (const enum AVPixelFormat *each = listed_formats(codec); each && *each != NO_FORMAT; each++)
    if (!samples_of(*each).is_rgb && !samples_of(*each).is_grey && direct_twin(*each) != NO_FORMAT)
      return true;
  return false;
}

bool takes_only_surfaces(const AVCodec *codec) {
  return listed_formats(codec) && hardware_kind_for(codec) && !lists_yuv(codec);
}

/* Such an encoder does not say what its surfaces may hold. These are what all of them take. */
static const enum AVPixelFormat SURFACE_FORMATS[] = {AV_PIX_FMT_NV12, AV_PIX_FMT_P010LE, NO_FORMAT};

/* Nor does that of raw video list any. NUT has a name for each of these. */
static const enum AVPixelFormat RAW_FORMATS[] = {
    AV_PIX_FMT_YUV420P,     AV_PIX_FMT_YUV422P,     AV_PIX_FMT_YUV444P,      AV_PIX_FMT_YUV420P10LE,
    AV_PIX_FMT_YUV422P10LE, AV_PIX_FMT_YUV444P10LE, AV_PIX_FMT_YUV420P12LE,  AV_PIX_FMT_YUV422P12LE,
    AV_PIX_FMT_YUV444P12LE, AV_PIX_FMT_YUV420P16LE, AV_PIX_FMT_YUV422P16LE,  AV_PIX_FMT_YUV444P16LE,
    AV_PIX_FMT_YUVA420P,    AV_PIX_FMT_YUVA444P,    AV_PIX_FMT_YUVA444P10LE, AV_PIX_FMT_YUVA444P16LE,
    AV_PIX_FMT_RGB24,       AV_PIX_FMT_RGBA,        AV_PIX_FMT_GBRP10LE,     AV_PIX_FMT_GBRP12LE,
    AV_PIX_FMT_RGB48LE,     AV_PIX_FMT_RGBA64LE,    AV_PIX_FMT_GRAY8,        NO_FORMAT};

/* NULL if any that is asked for may be tried. */
static const enum AVPixelFormat *formats_for(const encoder_choice *choice, bool is_asked) {
  if (takes_only_surfaces(choice->codec))
    return is_asked ? NULL : SURFACE_FORMATS;
  if (choice->codec->id == AV_CODEC_ID_RAWVIDEO && !is_asked && is_container(choice->container, "nut"))
    return RAW_FORMATS;
  return listed_formats(choice->codec);
}

/* The alpha of VP8 and VP9 is a stream of its own, which only Matroska and WebM have a place for. */
static bool is_vpx(const encoder_choice *choice) {
  return choice->codec->id == AV_CODEC_ID_VP8 || choice->codec->id == AV_CODEC_ID_VP9;
}

static bool drops_alpha(const encoder_choice *choice) {
  return is_vpx(choice) && !is_container(choice->container, "matroska,webm");
}

static bool wants_alpha(const weft_video_desc *desc, const encoder_choice *choice) {
  if (desc->alpha == WEFT_VIDEO_OPAQUE || drops_alpha(choice))
    return false;
  if (choice->profile)
    return choice->profile->holds_alpha;
  if (choice->codec->id == AV_CODEC_ID_PRORES)
    return false;
  bool is_for_graphics = listed_formats(choice->codec) && !lists_yuv(choice->codec);
  return desc->alpha == WEFT_VIDEO_TRANSPARENT || is_vpx(choice) || is_for_graphics;
}

/* By default 4:2:0, unless the size is odd or the codec is FFV1. */
static samples wanted_samples(const weft_video_desc *desc, const encoder_choice *choice) {
  const weft_video_samples *like = &desc->like;
  const codec_profile *profile = choice->profile;
  int shift = (desc->width | desc->height) % 2 == 0 && choice->codec->id != AV_CODEC_ID_FFV1;
  samples want = {.depth = (int)video_bits(desc), .chroma_shift = {shift, shift}};
  if (like->depth) {
    want.chroma_shift[0] = (int)like->chroma_shift[0];
    want.chroma_shift[1] = (int)like->chroma_shift[1];
    want.is_rgb = like->luma[0] == 0;
    want.is_grey = like->is_grey;
  }
  if (profile)
    want = (samples){.depth = MIN(MAX(want.depth, profile->least_depth), profile->most_depth),
                     .chroma_shift = {profile->chroma_shift[0], profile->chroma_shift[1]}};
  want.has_alpha = wants_alpha(desc, choice);
  return want;
}

/* A hardware encoder's frames may never reach the host, to be repacked there. */
static bool is_usable(const encoder_choice *choice, enum AVPixelFormat format) {
  if (hardware_kind_for(choice->codec))
    return is_direct(format) && !samples_of(format).is_rgb;
  return !is_jpeg_format(format) && direct_twin(format) != NO_FORMAT;
}

/* Grey comes last, whatever its depth, unless it is wanted. */
static enum AVPixelFormat nearest(const encoder_choice *choice, const enum AVPixelFormat *formats,
                                  samples want) {
  enum AVPixelFormat best = NO_FORMAT;
  for (const enum AVPixelFormat *each = formats; each && *each != NO_FORMAT; each++)
    if (is_usable(choice, *each) && (want.is_grey || !samples_of(*each).is_grey) &&
        (best == NO_FORMAT || distance(samples_of(*each), want) < distance(samples_of(best), want)))
      best = *each;
  return best;
}

/* Another order of the same samples will do, as FFV1's bgr0 does for gbrp. */
static enum AVPixelFormat find_asked(const encoder_choice *choice, enum AVPixelFormat asked) {
  const enum AVPixelFormat *formats = formats_for(choice, true);
  if (asked == NO_FORMAT || direct_twin(asked) == NO_FORMAT)
    return NO_FORMAT;
  asked = is_jpeg_format(asked) ? direct_twin(asked) : asked;
  const enum AVPixelFormat *each = formats;
  while (each && *each != NO_FORMAT && *each != asked)
    each++;
  if ((!each || *each == asked) && is_usable(choice, asked))
    return asked;
  enum AVPixelFormat other = nearest(choice, formats, samples_of(asked));
  return other != NO_FORMAT && !distance(samples_of(other), samples_of(asked)) ? other : NO_FORMAT;
}

static weft_status check_profile(const weft_video_desc *desc, const encoder_choice *choice,
                                 weft_error *error) {
  const codec_profile *profile = choice->profile;
  samples have = samples_of(choice->coded);
  if (!desc->pixel_format && desc->bits > profile->most_depth && choice->codec->id != AV_CODEC_ID_PRORES)
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "the profile %s has at most %d bits, and \"%s\" is to have %u", profile->name,
                profile->most_depth, desc->path, desc->bits);
  if (have.depth > profile->most_depth || (have.has_alpha && !profile->holds_alpha) ||
      (profile->is_rigid &&
       (have.depth < profile->least_depth || have.chroma_shift[0] != profile->chroma_shift[0])))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "the profile %s cannot hold %s; leave out the profile or the pixel format of \"%s\"",
                profile->name, av_get_pix_fmt_name(choice->coded), desc->path);
  return WEFT_OK;
}

static weft_status choose_coded(const weft_video_desc *desc, encoder_choice *choice, weft_error *error) {
  const char *name = choice->codec->name;
  choice->coded = desc->pixel_format
                      ? find_asked(choice, av_get_pix_fmt(desc->pixel_format))
                      : nearest(choice, formats_for(choice, false), wanted_samples(desc, choice));
  if (choice->coded == NO_FORMAT && desc->pixel_format)
    return fail(
        error, WEFT_UNSUPPORTED, NOWHERE,
        "Weft cannot give %s the pixel format \"%s\"; it writes those of 8 to 16 bits that `ffmpeg -h "
        "encoder=%s` lists",
        name, desc->pixel_format, name);
  if (choice->coded == NO_FORMAT)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                "%s lists no pixel format that Weft writes; give \"%s\" one of 8 to 16 bits", name,
                desc->path);
  if (samples_of(choice->coded).has_alpha && drops_alpha(choice))
    return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                "\"%s\" would lose the alpha of %s; write a .webm or a .mkv", desc->path,
                av_get_pix_fmt_name(choice->coded));
  return choice->profile ? check_profile(desc, choice, error) : WEFT_OK;
}

static bool takes_palette(const weft_video_desc *desc, const AVCodec *codec) {
  if (!desc->pixel_format)
    return codec->id == AV_CODEC_ID_GIF;
  for (const enum AVPixelFormat *each = listed_formats(codec); each && *each != NO_FORMAT; each++)
    if (*each == AV_PIX_FMT_PAL8)
      return !strcmp(desc->pixel_format, "pal8");
  return false;
}

/* JPEG has no limited range, nor has RGB, nor the grey of a codec that is made for RGB. */
static bool is_full_range(const weft_video_desc *desc, const encoder_choice *choice) {
  samples have = samples_of(choice->format);
  return desc->full_range || have.is_rgb || choice->codec->id == AV_CODEC_ID_MJPEG ||
         (have.is_grey && listed_formats(choice->codec) && !lists_yuv(choice->codec)) ||
         (desc->pixel_format && av_strstart(desc->pixel_format, "yuvj", NULL));
}

weft_status choose_pixels(const weft_video_desc *desc, encoder_choice *choice, weft_error *error) {
  if (takes_palette(desc, choice->codec)) {
    choice->coded = AV_PIX_FMT_PAL8;
    choice->format = wants_alpha(desc, choice) ? AV_PIX_FMT_GBRAP : AV_PIX_FMT_GBRP;
    choice->is_lossless = false;
  } else {
    TRY(choose_coded(desc, choice, error));
    choice->format = direct_twin(choice->coded);
  }
  choice->is_full_range = is_full_range(desc, choice);
  return WEFT_OK;
}
