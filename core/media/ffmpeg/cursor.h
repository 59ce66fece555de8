/* Decoding a video's frames one after another, in spite of damage. */
#ifndef WEFT_MEDIA_FFMPEG_CURSOR_H
#define WEFT_MEDIA_FFMPEG_CURSOR_H

#include "media/ffmpeg/demuxer.h"
#include "media/ffmpeg/flaws.h"

/* It is the `opaque` of its codec. */
typedef struct cursor {
  flaws flaws; /* first, for that reason */
  demuxer demuxer;
  /* Chooses the threads, the hardware and the memory of a codec that is about to open. */
  int (*configure)(struct cursor *cursor, AVCodecContext *codec);
  atomic_bool is_refused; /* by that hardware, so there is no use in reading on */
  AVCodecContext *codec;  /* NULL until it is started */
  AVPacket *packet;
  AVFrame *frame, *next; /* the one that it is at, and the one after; each may be empty */
  bool is_flawed;        /* `frame` is */
  bool needs_key;        /* a seek may land anywhere */
  int64_t flawed_from; /* the time of the first packet since a key frame that the container doubts, or none */
} cursor;

/* The caller opens its demuxer. Close the cursor even on failure. */
int cursor_init(cursor *cursor);
void cursor_close(cursor *cursor);

/* Whether the stream has alpha beside its frames, which only one decoder reads. */
bool cursor_has_side_alpha(const cursor *cursor);

/* Opens the codec, for the packets from where the demuxer is. */
int cursor_start(cursor *cursor);

/* Closes it, so that the next frame gets one configured afresh. */
void cursor_stop(cursor *cursor);

/* Goes to the key frame that is decoded at this time, or near it, and empties both frames. */
int cursor_seek(cursor *cursor, int64_t time);

/* Fills `next` if it is empty; AVERROR_EOF at the end. Software passes over what it cannot decode. Hardware
 * empties `frame` first, since it may have no surface to spare. */
int cursor_peek(cursor *cursor);

/* Makes `next` the frame that it is at. */
void cursor_step(cursor *cursor);

/* Leaves in `frame` one with the first frame's size, format and tags, though perhaps not its pixels. It is
 * for a cursor that has just started, and must then be stopped. */
int cursor_sample(cursor *cursor);

static inline bool is_filled(const AVFrame *frame) {
  return frame->buf[0];
}

#endif
