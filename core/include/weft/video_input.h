/* All that a video says of itself, which is more than weft_video_probe tells; and videos that come down a
 * pipe. An upload may name a pipe as it does a file. A process reads it only once, so keep it open here from
 * when you look at it until the run has loaded its graph. */
#ifndef WEFT_VIDEO_INPUT_H
#define WEFT_VIDEO_INPUT_H

#include "metadata.h"
#include "video.h"

typedef struct weft_video_input weft_video_input;

/* Weft owns it, so it may grow at its end. */
typedef struct weft_video_facts {
  weft_video_info info;
  const weft_metadata *metadata;
  const char *odd_curve; /* FFmpeg's name for a curve that `info` cannot express; else NULL */
  /* Even and odd rows were shot apart, and each row of 4:2:0 chroma belongs to one of those fields. A frame
   * that is whole all the same, and has no alpha, has 1 as the offset of its fourth component. */
  bool has_fields;
  double lead_in; /* seconds from the start of the stream to the first frame that can be decoded */
} weft_video_facts;

/* How many frames a pipe can go back from the furthest that has been asked for. */
enum { WEFT_PIPE_HISTORY = 16 };

/* Whether the path is a named pipe, or is "/dev/stdin" and that is no file. */
WEFT_API bool weft_video_is_piped(const char *path);

/* It waits for no pipe. */
WEFT_API weft_status weft_video_input_open(const char *path, weft_video_input **input, weft_error *error);
WEFT_API void weft_video_input_close(weft_video_input *input);

typedef struct weft_video_arrivals {
  int64_t frames; /* so far */
  bool has_ended;
} weft_video_arrivals;

/* Asks a pipe for the frame of this number, from 0, and waits until it has come, the pipe has ended, or the
 * seconds have passed. A file has all its frames at once. */
WEFT_API weft_status weft_video_input_await(weft_video_input *input, int64_t number, double seconds,
                                            weft_video_arrivals *arrivals, weft_error *error);

/* They last until the input is closed. Those of a pipe are NULL until a frame has come, and count none. */
WEFT_API const weft_video_facts *weft_video_input_facts(const weft_video_input *input);

#endif
