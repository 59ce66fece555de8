/* An encoder at work, as start.c sets it up and encode.c feeds it. */
#ifndef WEFT_MEDIA_FFMPEG_WRITE_ENCODER_H
#define WEFT_MEDIA_FFMPEG_WRITE_ENCODER_H

#include "media/ffmpeg/write/frames.h"
#include "media/ffmpeg/write/muxer.h"
#include "media/ffmpeg/write/queue.h"
#include "media/ffmpeg/write/sound.h"

/* Players show a frame of a GIF for a tenth of a second if it asks for less than a fiftieth. */
enum { MOST_GIF_FPS = 50 };

typedef struct encoder {
  arena arena;
  weft_video_desc desc;
  weft_metadata *metadata;
  encoder_choice choice;
  weft_video_info info;

  /* The host's thread has these. */
  video_sink *sink;
  frame_pool pool;
  AVFrame *planes, *frame;
  frame_queue *queue;

  /* Once there is a queue, its thread has these. */
  muxer muxer;
  AVCodecContext *codec;
  AVDictionary *options;
  AVPacket *packet;
  frame_pool coded_pool;
  AVFrame *coded;
  palette_maker *palette;
  sound sound;
  int64_t count, next_time;
} encoder;

static inline bool drops_frames(const encoder *self) {
  return is_container(self->choice.container, "gif") && self->info.fps > MOST_GIF_FPS;
}

/* For one of FFmpeg's codes. */
weft_status encoder_outcome(const encoder *self, int result, weft_error *error);

/* Opens the codec, the sound and the container. `hardware` is NULL for an encoder in software. Frames come
 * through it if `is_shared`. */
weft_status encoder_start(encoder *self, const video_hardware *hardware, bool is_shared, weft_error *error);

/* The same for an encoder in hardware, whose frames come from the host. */
weft_status encoder_start_from_host(encoder *self, weft_error *error);

#endif
