/* A pipe can be read only once, so all in a process who open one share a thread that reads it, a little ahead
 * of the latest frame that any has wanted, and keeps the last few. Any thread may call these. */
#ifndef WEFT_MEDIA_VIDEO_PIPE_H
#define WEFT_MEDIA_VIDEO_PIPE_H

#include "media/video.h"

typedef struct video_pipe video_pipe;

/* Keeps a frame, whether or not it has come, from being dropped. It may not move while it is made. */
typedef struct pipe_claim {
  int64_t number;
  bool is_late; /* the pipe had gone too far past it already */
  bool is_cancelled;
  struct pipe_claim *next;
} pipe_claim;

/* It waits for nothing. The last to return a pipe closes it. */
weft_status video_pipe_take(const char *path, video_pipe **taken, weft_error *error);
void video_pipe_return(video_pipe *pipe);

/* As weft_video_input_await. */
weft_status video_pipe_await(video_pipe *pipe, int64_t number, double seconds, weft_video_arrivals *arrivals,
                             weft_error *error);

/* Once a frame has come. */
const weft_video_facts *video_pipe_facts(const video_pipe *pipe);
const char *video_pipe_coder(const video_pipe *pipe);

void video_pipe_claim(video_pipe *pipe, pipe_claim *claim, int64_t number);

/* Waits for the frame, or past the end takes the last, and copies it. Only a cancel cuts the wait short. */
weft_status video_pipe_copy(video_pipe *pipe, const pipe_claim *claim, void *to, video_damage *damage,
                            weft_error *error);
void video_pipe_cancel(pipe_claim *claim);
void video_pipe_unclaim(video_pipe *pipe, pipe_claim *claim);

#endif
