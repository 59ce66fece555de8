/* Taking a cursor through a video that comes down a pipe, and so has no index, at one constant rate. */
#ifndef WEFT_MEDIA_FFMPEG_FOLLOWER_H
#define WEFT_MEDIA_FFMPEG_FOLLOWER_H

#include "media/ffmpeg/cursor.h"

typedef struct follower {
  cursor *cursor;
  double rate;
  double origin;          /* the time of the number 0, in seconds */
  double time;            /* of the latest frame to be numbered, from the origin */
  int64_t number, coming; /* the first numbers of the cursor's frame and of its next */
} follower;

/* Leaves the first frame in the cursor. That and the source must outlive it. */
int follower_open(follower *follower, cursor *cursor, const char *path, video_source *source);

/* As seeker_go_to, for numbers that never fall. AVERROR_EOF if the video has ended before this one. */
int follower_go_to(follower *follower, int64_t number, damage_kind *damage);

#endif
