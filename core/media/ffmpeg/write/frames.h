/* Frames of one format in the host's memory, which is used again once an encoder has let go of it. */
#ifndef WEFT_MEDIA_FFMPEG_WRITE_FRAMES_H
#define WEFT_MEDIA_FFMPEG_WRITE_FRAMES_H

#include "media/ffmpeg/module.h"

typedef struct frame_pool {
  AVBufferPool *buffers;
  enum AVPixelFormat format;
  int width, height;
} frame_pool;

int frame_pool_open(frame_pool *pool, enum AVPixelFormat format, int width, int height);

/* Gives memory to a frame that has none. */
int frame_pool_take(const frame_pool *pool, AVFrame *frame);

/* Frames that are still in use keep their memory. Takes one that is zeroed. */
void frame_pool_close(frame_pool *pool);

#endif
