#ifndef WEFT_MEDIA_FFMPEG_DESCRIBE_H
#define WEFT_MEDIA_FFMPEG_DESCRIBE_H

#include "media/ffmpeg/cursor.h"
#include "media/ffmpeg/delivery.h"

/* What is known of a video beyond its first frame. */
typedef struct video_timing {
  double rate;
  int64_t length;     /* 0 for a pipe */
  int64_t first_time; /* of the first frame that can be decoded, if that has one */
  bool has_fields;    /* some frame has */
} video_timing;

/* Sets the reader's facts, and what the delivery is to make of frames. The cursor is at the first. */
weft_status describe_video(const char *path, const cursor *cursor, const video_timing *timing,
                           delivery *delivery, video_reader *reader, weft_error *error);

#endif
