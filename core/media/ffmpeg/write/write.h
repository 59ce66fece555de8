/* The half of the video module that writes files. */
#ifndef WEFT_MEDIA_FFMPEG_WRITE_WRITE_H
#define WEFT_MEDIA_FFMPEG_WRITE_WRITE_H

#include "media/ffmpeg/hardware.h"

#include <libavutil/avstring.h>

/* ---- profiles.c ---- */

/* What a profile of a codec allows. */
typedef struct codec_profile {
  enum AVCodecID codec;
  const char *name, *other_name; /* as the option "profile" of its encoders */
  uint8_t least_depth, most_depth;
  uint8_t chroma_shift[2];
  bool holds_alpha;
  bool is_rigid; /* its encoder would write other chroma under its name, or fail obscurely */
} codec_profile;

/* NULL for one that is left to the encoder. */
const codec_profile *find_profile(enum AVCodecID codec, const char *name);

/* The profile that DNxHR has for this format, or NULL. */
const char *dnxhr_profile_for(enum AVPixelFormat format);

/* ---- choice.c and pixels.c: what a descriptor comes to ---- */

typedef struct encoder_choice {
  const AVOutputFormat *container;
  const AVCodec *codec;
  const codec_profile *profile;
  enum AVPixelFormat format; /* in which frames come */
  enum AVPixelFormat coded;  /* the same samples, as the encoder takes them */
  bool is_full_range, is_lossless;
} encoder_choice;

weft_status choose_encoder(const weft_video_desc *desc, encoder_choice *choice, weft_error *error);

/* Sets the formats and the range of a choice that has the rest. */
weft_status choose_pixels(const weft_video_desc *desc, encoder_choice *choice, weft_error *error);
bool takes_only_surfaces(const AVCodec *codec);

static inline bool is_container(const AVOutputFormat *container, const char *names) {
  return av_match_name(container->name, names);
}

static inline bool is_codec(enum AVCodecID codec, const char *names) {
  return av_match_name(avcodec_get_name(codec), names);
}

static inline bool is_encoder(const AVCodec *codec, const char *names) {
  return av_match_name(codec->name, names);
}

/* ---- options.c ---- */

/* Free *options even on failure. */
weft_status parse_options(const weft_video_desc *desc, AVDictionary **options, weft_error *error);

/* NULL if there is none. */
const char *option_value(const AVDictionary *options, const char *key);

/* Adds "name=value:..." to the settings of x264 or x265, which have their own list. The user's win. */
int add_own_settings(const AVCodec *codec, AVDictionary **options, const char *settings);

bool takes_quality(const AVCodec *codec);

/* Sets what the user's options leave open. */
int complete_options(const weft_video_desc *desc, const encoder_choice *choice, AVCodecContext *codec,
                     AVDictionary **options);

/* ---- tags.c: colour ---- */

/* Sets the tags, the matrix, the range and the chroma siting of an `info` that has been laid out. */
void describe_tags(const weft_video_desc *desc, const encoder_choice *choice, weft_video_info *info);
void write_tags(const weft_video_info *info, AVCodecContext *codec);
void tag_frame(const AVCodecContext *codec, AVFrame *frame);

/* Whether a reader will know that the range is full. */
bool tells_full_range(const encoder_choice *choice);

/* ---- hdr.c: the mastering display and the light levels, if the curve is that of PQ or HLG ---- */

int hdr_configure(const weft_video_desc *desc, const AVCodecContext *codec, AVDictionary **options);
int hdr_tag_stream(const weft_video_desc *desc, AVStream *stream);

/* ---- metadata.c: the rest of it ---- */

weft_status metadata_check(const weft_video_desc *desc, AVRational rate, weft_error *error);

/* The pixels' aspect and the fields. It comes once the encoder's options are complete. */
void metadata_configure(const weft_metadata *metadata, const AVDictionary *options, AVCodecContext *codec);

/* Has MPEG-2 put the timecode in its groups of pictures, if the container has no place for it. */
int metadata_time_groups(const weft_metadata *metadata, const encoder_choice *choice, AVDictionary **options);

/* Tags the file and its first stream, and adds to the muxer's options what that needs. */
int metadata_tag_file(const weft_metadata *metadata, AVFormatContext *format, AVDictionary **options);

/* ---- losses.c ---- */

bool holds_timecode(const AVOutputFormat *container);

/* For what neither an open encoder nor the container will tell. */
void warn_of_lost_metadata(const weft_video_desc *desc, const AVCodecContext *codec,
                           const AVOutputFormat *container, video_sink *sink);

/* ---- repack.c and palette.c: from a choice's `format` to its `coded` ---- */

void repack_frame(const AVFrame *from, AVFrame *to);

typedef struct palette_maker palette_maker;

/* Free it with free(). NULL if memory ran out. */
palette_maker *palette_maker_create(int width);

/* Gives a frame of planar 8-bit RGB a palette of its own. */
void palette_frame(palette_maker *maker, const AVFrame *from, AVFrame *to);

/* ---- The members of video_module ---- */

video_hardware *encoder_hardware(const weft_video_desc *desc, video_store *store, video_route *route);
weft_status encoder_describe(const weft_video_desc *desc, weft_video_info *info, weft_error *error);
weft_status encoder_open(const weft_video_desc *desc, const weft_video_info *info, video_sink *sink,
                         void **encoder, weft_error *error);
weft_status encoder_add(void *encoder, const uint8_t *frame, weft_error *error);
weft_status encoder_add_shared(void *encoder, video_hardware *hardware, const video_memory *frame,
                               weft_error *error);
void encoder_flush(void *encoder);
void encoder_close(void *encoder);

#endif
