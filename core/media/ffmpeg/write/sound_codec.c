/* Which sound each container holds, and what other sound is encoded as. */
#include "media/ffmpeg/write/sound.h"

enum { USUAL_RATE = 48000, BITS_A_CHANNEL = 128000 };

#define PCM                                                                                                  \
  "pcm_s16le,pcm_s16be,pcm_s24le,pcm_s24be,pcm_s32le,pcm_s32be,pcm_f32le,pcm_f32be,pcm_f64le,pcm_f64be"

/* FFmpeg says that some of these hold more than they do, or than players take from them. */
typedef struct sound_rule {
  const char *containers;
  const char *codecs;  /* that it holds; NULL to ask FFmpeg */
  const char *encoder; /* NULL for PCM */
  int rate;            /* the only one that it takes, or 0 */
} sound_rule;

static const sound_rule RULES[] = {
    {"mp4,ipod", "aac,alac,mp3,mp2,ac3,eac3,opus", "aac", 0},
    {"mov", PCM ",aac,alac,mp3,mp2,ac3,eac3", NULL, 0},
    {"mxf", "pcm_s16le,pcm_s24le", NULL, USUAL_RATE},
    {"mpegts", "aac,mp2,mp3,ac3,eac3,opus", "aac", 0},
    {"flv", "aac", "aac", 0},
    {"avi", "pcm_s16le,pcm_s24le,pcm_s32le,pcm_f32le,mp3,mp2,ac3", NULL, 0},
    {"webm", "opus,vorbis", "libopus", 0},
    {"matroska,nut", NULL, NULL, 0},
};

static sound_rule rule_for(const AVOutputFormat *container) {
  for (size_t i = 0; i < COUNT_OF(RULES); i++)
    if (is_container(container, RULES[i].containers))
      return RULES[i];
  const AVCodec *usual = avcodec_find_encoder(container->audio_codec);
  return (sound_rule){.encoder = usual ? usual->name : ""};
}

bool holds_sound(const AVOutputFormat *container) {
  return container->audio_codec != AV_CODEC_ID_NONE;
}

static bool holds(const AVOutputFormat *container, enum AVCodecID codec) {
  const char *listed = rule_for(container).codecs;
  return listed ? is_codec(codec, listed) : avformat_query_codec(container, codec, FF_COMPLIANCE_NORMAL) > 0;
}

bool holds_as_it_is(const AVOutputFormat *container, const AVCodecParameters *sound) {
  int rate = rule_for(container).rate;
  return holds(container, sound->codec_id) && (!rate || rate == sound->sample_rate);
}

bool is_lossless_sound(enum AVCodecID codec) {
  return is_codec(codec, PCM ",flac,alac");
}

/* PCM is as deep as its source. That of a lossy one has no depth, and gets 24 bits. */
static enum AVCodecID pcm_for(const AVOutputFormat *container, const AVCodecParameters *sound) {
  enum AVSampleFormat format = av_get_packed_sample_fmt(sound->format);
  if (format == AV_SAMPLE_FMT_U8 || format == AV_SAMPLE_FMT_S16)
    return AV_CODEC_ID_PCM_S16LE;
  enum AVCodecID deep = format == AV_SAMPLE_FMT_S32 ? AV_CODEC_ID_PCM_S32LE : AV_CODEC_ID_PCM_F32LE;
  return av_get_exact_bits_per_sample(sound->codec_id) > 24 && holds(container, deep) ? deep
                                                                                      : AV_CODEC_ID_PCM_S24LE;
}

static const AVCodec *choose(const AVOutputFormat *container, const AVCodecParameters *sound) {
  const char *name = rule_for(container).encoder;
  if (is_lossless_sound(sound->codec_id) && holds(container, sound->codec_id))
    return avcodec_find_encoder(sound->codec_id);
  return name ? avcodec_find_encoder_by_name(name) : avcodec_find_encoder(pcm_for(container, sound));
}

/* What an encoder takes. A list that is NULL allows anything. */
typedef struct sound_limits {
  const enum AVSampleFormat *formats;
  const int *rates;
} sound_limits;

/* FFmpeg 7.1 moved the lists. */
static sound_limits limits_of(const AVCodec *codec) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
  const void *formats = NULL;
  const void *rates = NULL;
  avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_SAMPLE_FORMAT, 0, &formats, NULL);
  avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_SAMPLE_RATE, 0, &rates, NULL);
  return (sound_limits){formats, rates};
#else
  return (sound_limits){codec->sample_fmts, codec->supported_samplerates};
#endif
}

/* The first that is as wide as the source's, or else the last. */
static enum AVSampleFormat choose_format(const enum AVSampleFormat *formats, enum AVSampleFormat source) {
  while (formats && formats[1] != AV_SAMPLE_FMT_NONE &&
         av_get_bytes_per_sample(*formats) < av_get_bytes_per_sample(source))
    formats++;
  return formats ? *formats : source;
}

static int choose_rate(const int *rates, int source) {
  while (rates && *rates && *rates != source)
    rates++;
  return !rates || *rates ? source : USUAL_RATE;
}

/* A compressing encoder takes the usual layout for a count of channels, and seldom another. */
static int choose_layout(AVCodecContext *encoder, const AVChannelLayout *source) {
  if (av_get_exact_bits_per_sample(encoder->codec_id) && source->order == AV_CHANNEL_ORDER_NATIVE)
    return av_channel_layout_copy(&encoder->ch_layout, source);
  av_channel_layout_default(&encoder->ch_layout, source->nb_channels);
  return 0;
}

int open_sound_encoder(const AVOutputFormat *container, const AVCodecParameters *sound,
                       AVCodecContext **made) {
  const AVCodec *codec = choose(container, sound);
  if (!codec)
    return AVERROR_ENCODER_NOT_FOUND;
  AVCodecContext *encoder = *made = avcodec_alloc_context3(codec);
  if (!encoder)
    return AVERROR(ENOMEM);
  sound_limits limits = limits_of(codec);
  int only_rate = rule_for(container).rate;
  encoder->sample_fmt = choose_format(limits.formats, sound->format);
  /* Many players take lossy sound at no higher rate. */
  int rate = is_lossless_sound(codec->id) ? sound->sample_rate : MIN(sound->sample_rate, USUAL_RATE);
  encoder->sample_rate = only_rate ? only_rate : choose_rate(limits.rates, rate);
  encoder->time_base = av_make_q(1, encoder->sample_rate);
  encoder->flags |= container->flags & AVFMT_GLOBALHEADER ? AV_CODEC_FLAG_GLOBAL_HEADER : 0;
  if (!is_lossless_sound(codec->id))
    encoder->bit_rate = (int64_t)BITS_A_CHANNEL * sound->ch_layout.nb_channels;
  AV_TRY(choose_layout(encoder, &sound->ch_layout));
  return avcodec_open2(encoder, codec, NULL);
}
