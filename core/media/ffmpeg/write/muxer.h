/* A container that is being written, to a file or to a pipe. */
#ifndef WEFT_MEDIA_FFMPEG_WRITE_MUXER_H
#define WEFT_MEDIA_FFMPEG_WRITE_MUXER_H

#include "media/ffmpeg/write/write.h"

/* It has a descriptor of its own, since its thread may outlive the sink. */
typedef struct muxer {
  AVFormatContext *format;
  AVDictionary *options;
  int pipe; /* 0 for a file */
  double timeout;
} muxer;

/* Close it even on failure. Its streams are added next. */
int muxer_create(muxer *muxer, const AVOutputFormat *container);
int muxer_start(muxer *muxer, const video_sink *sink);
int muxer_finish(muxer *muxer);
void muxer_close(muxer *muxer);

#endif
