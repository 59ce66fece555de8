/* When each coded frame of a file is shown, and so which numbers it has at the video's constant rate. */
#ifndef WEFT_MEDIA_FFMPEG_INDEX_H
#define WEFT_MEDIA_FFMPEG_INDEX_H

#include "media/ffmpeg/demuxer.h"

typedef struct coded_frame {
  int64_t shown, decoded, duration; /* in the stream's ticks */
  int64_t number;                   /* the first for which it is on the screen */
  bool is_flawed;                   /* by what the container knows */
  bool follows_loss;
} coded_frame;

typedef struct key_frame {
  int64_t shown, decoded;
} key_frame;

typedef struct frame_index {
  arena arena;
  LIST(coded_frame) frames; /* as they are shown */
  LIST(key_frame) keys;
  bool untimed; /* so frames can only be counted from the start */
  bool is_cut;
  video_fields fields;
  double rate;
  int64_t length; /* at that rate */
} frame_index;

/* Reads the demuxer to its end. Free the arena even on failure. */
int index_frames(demuxer *demuxer, frame_index *index);

/* The place in `frames` of the one that is on the screen at this number. */
int64_t index_place(const frame_index *index, int64_t number);

/* The last key frame shown no later than the frame at this place; -1 if there is none. */
int64_t index_key_before(const frame_index *index, int64_t place);

/* Whether the container has lost or spoilt what should be on the screen at this number. */
bool index_is_flawed(const frame_index *index, int64_t number);

#endif
