/* Bringing a cursor to any frame of a file, exactly. */
#ifndef WEFT_MEDIA_FFMPEG_SEEKER_H
#define WEFT_MEDIA_FFMPEG_SEEKER_H

#include "media/ffmpeg/cursor.h"
#include "media/ffmpeg/index.h"

typedef struct seeker {
  cursor *cursor;
  const char *path;
  frame_index index;
  int64_t held;    /* the place in the index that the cursor is at; -1 before the first */
  int64_t entered; /* the key frame that it has last sought; -1 if it has come from the start */
  int64_t counted; /* how many frames have come out since the start, for an index with no times */
  bool is_missing; /* no frame has come out for that place, so the cursor has a neighbour */
} seeker;

/* Indexes the file, and leaves a sample in the cursor. Both must outlive it. Close it even on failure. */
int seeker_open(seeker *seeker, cursor *cursor, const char *path);
void seeker_close(seeker *seeker);

/* Leaves in the cursor the frame that is on the screen at this number, or the last good one before it. */
int seeker_go_to(seeker *seeker, int64_t number, damage_kind *damage);

#endif
