/* Telling the host how the frames of its videos travel. */
#ifndef WEFT_RUN_VIDEOS_H
#define WEFT_RUN_VIDEOS_H

#include "run/team.h"

/* A stream, and the text that it points to. */
typedef struct video_report {
  weft_video_stream stream;
  video_route route;
} video_report;

/* As weft_run_video_stream. For the host's thread, without the lock. */
const weft_video_stream *videos_report(const team *team, uint32_t index, video_report *report);

#endif
