/* Decoding any frame of a video, exactly. */
#ifndef WEFT_MEDIA_FFMPEG_CURSOR_H
#define WEFT_MEDIA_FFMPEG_CURSOR_H

#include "media/ffmpeg/module.h"

typedef struct cursor {
  char path[PATH_MAX];
  /* Chooses the threads, the hardware and the memory of a codec that is about to open. */
  int (*configure)(struct cursor *cursor, AVCodecContext *codec);
  atomic_bool is_refused; /* by that hardware, so there is no use in reading on */
  AVFormatContext *format;
  AVStream *stream;
  AVCodecContext *codec; /* NULL until a frame is wanted */
  AVPacket *packet;
  AVFrame *frame;
  frame_index index;
  bool needs_key; /* a seek may land anywhere */
  int64_t held;   /* the number of `frame`; -1 before the first */
} cursor;

/* Opens and indexes `path`. Close the cursor even on failure. */
int cursor_open(cursor *cursor);

/* Leaves in `frame` one with the first frame's size, format and tags, though perhaps not its pixels. */
int cursor_sample(cursor *cursor);

int cursor_go_to(cursor *cursor, int64_t number);

/* Closes the codec, so that the next frame gets one configured afresh. */
void cursor_stop(cursor *cursor);
void cursor_close(cursor *cursor);

#endif
