/* Which frames a software decoder has patched up. Most decoders say so only in the log, from whichever thread
 * has the frame, so a complaint is put down to the frame for which that thread has last taken memory. */
#ifndef WEFT_MEDIA_FFMPEG_FLAWS_H
#define WEFT_MEDIA_FFMPEG_FLAWS_H

#include "media/ffmpeg/module.h"

/* More than a decoder has under way, with its threads and the frames that it holds back. */
enum { FLAW_RECORDS = 128 };

typedef struct flaw_record {
  const AVCodecContext *codec; /* each of a decoder's threads has its own */
  uint64_t serial;
  bool is_pending; /* its frame has yet to come out */
  bool is_flawed;
} flaw_record;

typedef struct flaws {
  int (*allocate)(AVCodecContext *codec, AVFrame *frame, int flags);
  flaw_record records[FLAW_RECORDS];
  uint64_t count;
  bool is_tainted;            /* frames are being predicted from a flawed one */
  atomic_bool has_complained; /* of anything at all */
} flaws;

/* For a codec that is about to open, and whose `opaque` points to the flaws. */
void flaws_watch(flaws *flaws, AVCodecContext *codec);

/* For a decoder that starts afresh, with its threads at rest. */
void flaws_forget(flaws *flaws);

/* A frame that others may be predicted from has not come out. */
void flaws_note_loss(flaws *flaws);

/* Whether the frame is flawed, or is predicted from one that is. Call it for each frame, in order. */
bool flaws_judge(flaws *flaws, const AVFrame *frame);

/* For the log: this context, which may be anyone's, has a message. Any thread may call it. */
void flaws_hear(const AVCodecContext *codec, int level, const char *format);

#endif
