/* An encoder's options: the user's, and Weft's defaults for the rest. */
#include "media/ffmpeg/write/write.h"

#include <libavutil/opt.h>

weft_status parse_options(const weft_video_desc *desc, AVDictionary **options, weft_error *error) {
  if (!desc->options || av_dict_parse_string(options, desc->options, "=", ":", 0) >= 0)
    return WEFT_OK;
  return fail(error, WEFT_BAD_VALUE, NOWHERE,
              "the encoder's options must be as \"crf=12:preset=slow\", not \"%s\"", desc->options);
}

const char *option_value(const AVDictionary *options, const char *key) {
  const AVDictionaryEntry *entry = av_dict_get(options, key, NULL, 0);
  return entry ? entry->value : NULL;
}

int add_own_settings(const AVCodec *codec, AVDictionary **options, const char *settings) {
  const char *key = is_encoder(codec, "libx265") ? "x265-params" : "x264-params";
  const char *given = option_value(*options, key);
  char *joined = av_asprintf("%s%s%s", settings, given ? ":" : "", given ? given : "");
  return joined ? av_dict_set(options, key, joined, AV_DICT_DONT_STRDUP_VAL) : AVERROR(ENOMEM);
}

static bool has_option(const AVCodec *codec, const char *name) {
  const AVClass *class = codec->priv_class;
  return class && av_opt_find(&class, name, NULL, 0, AV_OPT_SEARCH_FAKE_OBJ);
}

/* FFmpeg's own lossy encoders, which otherwise aim at 200 kbit/s whatever the size. */
static bool has_quantizer(const AVCodec *codec) {
  return is_encoder(codec, "mjpeg,mpeg1video,mpeg2video,mpeg4,msmpeg4,msmpeg4v2,wmv1,wmv2,flv,h263,h263p");
}

bool takes_quality(const AVCodec *codec) {
  return has_option(codec, "crf") || has_option(codec, "cq") || has_quantizer(codec);
}

static bool sets_rate(const AVDictionary *options) {
  static const char *const keys[] = {"crf", "qp", "cq", "b", "lossless", "global_quality"};
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    if (option_value(options, keys[i]))
      return true;
  return false;
}

/* A quality of 100 is step 1 of an encoder's scale, and one of 1 is its last. */
static int step_for(uint32_t quality, int last) {
  return 1 + (int)lround((100.0 - quality) * (last - 1) / 99);
}

/* A render is more often a master than a download, so by default it is hard to tell from its source. */
static int choose_quality(uint32_t quality, AVCodecContext *codec, AVDictionary **options) {
  const AVCodec *encoder = codec->codec;
  int last = codec->codec_id == AV_CODEC_ID_H264 || codec->codec_id == AV_CODEC_ID_HEVC ? 51 : 63;
  if (has_option(encoder, "crf") || (quality && has_option(encoder, "cq")))
    codec->bit_rate = 0;
  if (sets_rate(*options))
    return 0;
  if (has_option(encoder, "crf"))
    return av_dict_set_int(options, "crf", quality ? step_for(quality, last) : 18, 0);
  if (quality && has_option(encoder, "cq"))
    return av_dict_set_int(options, "cq", step_for(quality, last), 0);
  if (has_quantizer(encoder) && !option_value(*options, "qmin") && !option_value(*options, "qmax")) {
    codec->flags |= AV_CODEC_FLAG_QSCALE;
    codec->qmin = 1;
    codec->global_quality = FF_QP2LAMBDA * (quality ? step_for(quality, 31) : 2);
  }
  return 0;
}

/* People write "HQ", and encoders know only "hq". */
static void spell_profile(AVDictionary *options) {
  char *name = av_dict_get(options, "profile", NULL, 0)->value;
  for (; *name; name++)
    *name = (char)av_tolower(*name);
}

static int set_default(AVDictionary **options, const char *key, const char *value) {
  return av_dict_set(options, key, value, AV_DICT_DONT_OVERWRITE);
}

int complete_options(const weft_video_desc *desc, const encoder_choice *choice, AVCodecContext *codec,
                     AVDictionary **options) {
  const AVCodec *encoder = choice->codec;
  if (choice->profile)
    spell_profile(*options);
  /* DNxHD proper has only a few sizes, and is chosen by its bit rate. */
  if (is_encoder(encoder, "dnxhd") && !option_value(*options, "b"))
    AV_TRY(set_default(options, "profile", dnxhr_profile_for(choice->coded)));
  if (is_encoder(encoder, "libx265"))
    AV_TRY(add_own_settings(encoder, options, "log-level=none"));
  if (is_encoder(encoder, "libvpx") && choice->coded == AV_PIX_FMT_YUVA420P)
    AV_TRY(set_default(options, "auto-alt-ref", "0"));
  /* The encoder finds what has changed by the pixels' indices, which mean other colours in each frame. */
  if (is_encoder(encoder, "gif"))
    AV_TRY(set_default(options, "gifflags", "0"));
  return choose_quality(desc->quality, codec, options);
}
