/* Which container and encoder a file gets. */
#include "media/ffmpeg/write/write.h"

static weft_status choose_container(const weft_video_desc *desc, encoder_choice *choice, weft_error *error) {
  char name[32];
  snprintf(name, sizeof name, "video.%s", video_ending(desc));
  const AVOutputFormat *container = choice->container = av_guess_format(NULL, name, NULL);
  if (container && container->video_codec != AV_CODEC_ID_NONE && !(container->flags & AVFMT_NOFILE))
    return WEFT_OK;
  return fail(error, WEFT_UNSUPPORTED, NOWHERE,
              "cannot write an image to \"%s\"; end the name in .png, .exr, .tif, .mp4 or the like",
              desc->path);
}

static const AVCodec *find_encoder(const char *name) {
  const AVCodecDescriptor *about = avcodec_descriptor_get_by_name(name);
  const char *own = !strcmp(name, "prores") ? "prores_ks" : !strcmp(name, "dnxhr") ? "dnxhd" : name;
  const AVCodec *named = avcodec_find_encoder_by_name(own);
  return named || !about ? named : avcodec_find_encoder(about->id);
}

/* MPEG-TS does not list its codecs, and takes any other as data that no player reads. */
static bool can_hold(const AVOutputFormat *container, enum AVCodecID codec) {
  if (is_container(container, "mpegts"))
    return is_codec(codec, "h264,hevc,vvc,mpeg1video,mpeg2video,mpeg4,dirac");
  if (is_container(container, "gif,apng"))
    return codec == container->video_codec;
  return avformat_query_codec(container, codec, FF_COMPLIANCE_NORMAL);
}

static weft_status choose_codec(const weft_video_desc *desc, encoder_choice *choice, weft_error *error) {
  enum AVCodecID usual = choice->container->video_codec;
  bool deep =
      video_bits(desc) > 8 && (usual == AV_CODEC_ID_H264 || is_container(choice->container, "mpegts"));
  const char *name = desc->codec ? desc->codec : deep ? "hevc" : avcodec_get_name(usual);
  const AVCodec *codec = choice->codec = find_encoder(name);
  if (!codec || codec->type != AVMEDIA_TYPE_VIDEO)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                "FFmpeg %s has no video encoder \"%s\"; try h264, hevc, prores, vp9 or ffv1",
                av_version_info(), name);
  if (!can_hold(choice->container, codec->id))
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "\"%s\" cannot hold %s; write a .%s", desc->path, name,
                is_container(choice->container, "matroska") || codec->id == AV_CODEC_ID_DNXHD ? "mov"
                                                                                              : "mkv");
  if (desc->quality && !takes_quality(codec))
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "%s takes no quality, so leave it out for \"%s\"%s", name,
                desc->path, is_codec(codec->id, "prores,dnxhd") ? "; it has profiles" : "");
  return WEFT_OK;
}

static bool option_is(const AVDictionary *options, const char *key, const char *values) {
  const char *value = option_value(options, key);
  return value && av_match_name(value, values);
}

/* FFmpeg counts GIF as lossless, which it is only once a picture has a palette. */
static bool is_lossless(const AVCodec *codec, const AVDictionary *options) {
  const AVCodecDescriptor *about = avcodec_descriptor_get(codec->id);
  const char *x265 = option_value(options, "x265-params");
  if (is_encoder(codec, "libx264,libx264rgb"))
    return option_is(options, "qp", "0") || option_is(options, "crf", "0");
  if ((x265 && strstr(x265, "lossless=1") && !strstr(x265, "-lossless=1")) ||
      option_is(options, "lossless", "1,true") || option_is(options, "tune", "lossless"))
    return true;
  return about && codec->id != AV_CODEC_ID_GIF &&
         (about->props & (AV_CODEC_PROP_LOSSLESS | AV_CODEC_PROP_LOSSY)) == AV_CODEC_PROP_LOSSLESS;
}

static weft_status read_options(const weft_video_desc *desc, encoder_choice *choice, weft_error *error) {
  AVDictionary *options = NULL;
  weft_status status = parse_options(desc, &options, error);
  choice->profile = find_profile(choice->codec->id, option_value(options, "profile"));
  choice->is_lossless = is_lossless(choice->codec, options);
  av_dict_free(&options);
  return status;
}

weft_status choose_encoder(const weft_video_desc *desc, encoder_choice *choice, weft_error *error) {
  TRY(choose_container(desc, choice, error));
  TRY(choose_codec(desc, choice, error));
  TRY(read_options(desc, choice, error));
  return choose_pixels(desc, choice, error);
}
