/* Where a video's bytes go: to a file that appears whole, or as they come to standard output or a pipe. */
#ifndef WEFT_MEDIA_VIDEO_SINK_H
#define WEFT_MEDIA_VIDEO_SINK_H

#include "io/whole_file.h"
#include "weft/video.h"

#include <errno.h>
#include <string.h>

/* More than there are kinds of them. */
enum { MOST_VIDEO_WARNINGS = 8 };

typedef struct video_sink {
  whole_file file; /* a pipe has only its `path` */
  int descriptor;
  bool is_pipe; /* or anything else that is written in order and not replaced */
  double timeout;
  weft_error warnings[MOST_VIDEO_WARNINGS]; /* what the encoder has not been able to honour */
  uint32_t warning_count;
} video_sink;

/* The place for one more, to be set. */
static inline weft_error *video_sink_warning(video_sink *sink) {
  return sink->warning_count < MOST_VIDEO_WARNINGS ? &sink->warnings[sink->warning_count++] : NULL;
}

/* It is zeroed before. Close it even on failure. */
weft_status video_sink_open(video_sink *sink, const weft_video_desc *desc, weft_error *error);
weft_status video_sink_write(video_sink *sink, const void *bytes, size_t count, weft_error *error);

/* As whole_file_close. */
weft_status video_sink_close(video_sink *sink, weft_status status, weft_error *error);

/* For an errno from pipe_write. */
static inline weft_status video_pipe_failed(const char *path, int failure, double timeout,
                                            weft_error *error) {
  if (failure == ETIMEDOUT)
    return fail(error, WEFT_TIMEOUT, NOWHERE,
                "nothing has read from \"%s\" for %g seconds; raise --timeout if its reader is that slow",
                path, timeout);
  return fail(error, WEFT_IO, NOWHERE, "cannot write \"%s\": %s", path,
              failure == EPIPE ? "its reader has closed the pipe" : strerror(failure));
}

#endif
