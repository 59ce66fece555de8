/* The half of the video module that writes files. */
#ifndef WEFT_MEDIA_FFMPEG_WRITE_WRITE_H
#define WEFT_MEDIA_FFMPEG_WRITE_WRITE_H

#include "media/ffmpeg/hardware.h"

/* ---- choice.c ---- */

bool takes_only_surfaces(const AVCodec *codec);

typedef struct encoder_choice {
  const AVOutputFormat *container;
  const AVCodec *codec;
  enum AVPixelFormat format;
} encoder_choice;

weft_status choose_encoder(const weft_video_desc *desc, encoder_choice *choice, weft_error *error);

/* ---- tags.c ---- */

enum AVColorSpace matrix_for(weft_space space);
void write_tags(weft_space space, AVCodecContext *codec, AVDictionary **options);
int write_mastering(weft_space space, AVStream *stream);

/* ---- sound.c: the audio streams of one file, copied into another ---- */

typedef struct sound_copy {
  AVFormatContext *from;
  AVPacket *packet; /* read, and not yet due */
  int *streams;     /* for each of `from`'s, its copy's index or 0 */
  unsigned stream_count;
  double start;
} sound_copy;

weft_status sound_open(sound_copy *sound, const weft_video_desc *desc, AVFormatContext *to,
                       weft_error *error);
int sound_copy_until(sound_copy *sound, AVFormatContext *to, double seconds);
void sound_close(sound_copy *sound);

/* ---- The members of video_module ---- */

video_hardware *encoder_hardware(const weft_video_desc *desc, video_store *store, video_route *route);
weft_status encoder_describe(const weft_video_desc *desc, weft_video_info *info, weft_error *error);
weft_status encoder_open(const weft_video_desc *desc, const weft_video_info *info, whole_file *file,
                         void **encoder, weft_error *error);
weft_status encoder_add(void *encoder, const uint8_t *frame, weft_error *error);
weft_status encoder_add_shared(void *encoder, video_hardware *hardware, const video_memory *frame,
                               weft_error *error);
void encoder_close(void *encoder);

#endif
