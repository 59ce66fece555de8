/* Which encoder and pixel format a file gets. */
#include "media/ffmpeg/write/write.h"

static bool is_planar_yuv(enum AVPixelFormat format) {
  const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
  return lay_out(format, &(weft_video_info){.width = 2, .height = 2}) && about->nb_components >= 3 &&
         (about->flags & (AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_RGB)) == AV_PIX_FMT_FLAG_PLANAR &&
         strncmp(about->name, "yuvj", 4) != 0;
}

/* Lower is better: deep enough, with no alpha, and 4:2:0 unless the size is odd or the codec is lossless. */
static int unfitness(enum AVPixelFormat format, const weft_video_desc *desc, const AVCodec *codec) {
  const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
  int spare = about->comp->depth - (int)video_bits(desc);
  int shift = (desc->width | desc->height) % 2 == 0 && codec->id != AV_CODEC_ID_FFV1;
  return (spare < 0 ? -1000 * spare : spare) + 100 * (about->nb_components == 4) +
         10 * (abs(about->log2_chroma_w - shift) + abs(about->log2_chroma_h - shift));
}

static const AVCodec *find_encoder(const char *name) {
  const AVCodecDescriptor *about = avcodec_descriptor_get_by_name(name);
  const AVCodec *named = avcodec_find_encoder_by_name(strcmp(name, "prores") ? name : "prores_ks");
  return named || !about ? named : avcodec_find_encoder(about->id);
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

/* Such an encoder does not say what its surfaces may hold. These are what all of them take. */
static const enum AVPixelFormat SURFACE_FORMATS[] = {AV_PIX_FMT_NV12, AV_PIX_FMT_P010LE, AV_PIX_FMT_NONE};

bool takes_only_surfaces(const AVCodec *codec) {
  const enum AVPixelFormat *each = listed_formats(codec);
  if (!each || !hardware_kind_for(codec))
    return false;
  while (*each != AV_PIX_FMT_NONE && !is_planar_yuv(*each))
    each++;
  return *each == AV_PIX_FMT_NONE;
}

/* NULL if any that is asked for may be tried. */
static const enum AVPixelFormat *formats_for(const AVCodec *codec, const weft_video_desc *desc) {
  if (!takes_only_surfaces(codec))
    return listed_formats(codec);
  return desc->pixel_format ? NULL : SURFACE_FORMATS;
}

weft_status choose_encoder(const weft_video_desc *desc, encoder_choice *choice, weft_error *error) {
  const AVOutputFormat *container = choice->container = av_guess_format(NULL, desc->path, NULL);
  if (!container || container->video_codec == AV_CODEC_ID_NONE || container->flags & AVFMT_NOFILE)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                "cannot write an image to \"%s\"; end the name in .png, .jpg, .exr or .hdr, or as a video's",
                desc->path);
  bool deep = container->video_codec == AV_CODEC_ID_H264 && video_bits(desc) > 8;
  const char *name = desc->codec ? desc->codec : deep ? "hevc" : avcodec_get_name(container->video_codec);
  const AVCodec *codec = choice->codec = find_encoder(name);
  if (!codec || codec->type != AVMEDIA_TYPE_VIDEO)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                "FFmpeg %s has no video encoder \"%s\"; try h264, hevc, prores, vp9 or ffv1",
                av_version_info(), name);
  if (!avformat_query_codec(container, codec->id, FF_COMPLIANCE_NORMAL))
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "\"%s\" cannot hold %s; write a .mkv", desc->path, name);
  enum AVPixelFormat asked = desc->pixel_format ? av_get_pix_fmt(desc->pixel_format) : AV_PIX_FMT_NONE;
  const enum AVPixelFormat *formats = formats_for(codec, desc);
  choice->format = !formats && is_planar_yuv(asked) ? asked : AV_PIX_FMT_NONE;
  for (const enum AVPixelFormat *each = formats; each && *each != AV_PIX_FMT_NONE; each++)
    if (is_planar_yuv(*each) && (!desc->pixel_format || *each == asked) &&
        (choice->format == AV_PIX_FMT_NONE ||
         unfitness(*each, desc, codec) < unfitness(choice->format, desc, codec)))
      choice->format = *each;
  if (choice->format != AV_PIX_FMT_NONE)
    return WEFT_OK;
  return fail(error, WEFT_UNSUPPORTED, NOWHERE,
              "Weft writes videos as planar or biplanar YUV, and %s takes no such format%s%s; "
              "`ffmpeg -h encoder=%s` lists its formats",
              name, desc->pixel_format ? " called " : "", desc->pixel_format ? desc->pixel_format : "",
              codec->name);
}
