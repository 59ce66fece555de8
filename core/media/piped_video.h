/* The frames of a video on a pipe, one after another, into the host's memory. It belongs to one thread. */
#ifndef WEFT_MEDIA_PIPED_VIDEO_H
#define WEFT_MEDIA_PIPED_VIDEO_H

#include "media/inlet.h"

/* Zeroed, it is closed. */
typedef struct piped_video {
  video_store store;
  video_reader reader;
  inlet *inlet;
  bool is_cut; /* it has ended, and more should have followed */
} piped_video;

/* Waits for the header. Close it even on failure. */
weft_status piped_video_open(piped_video *video, const char *path, inlet *inlet, weft_error *error);

/* Replaces *frame with the frame of this number, which is the next. At the end it has no memory. */
weft_status piped_video_read(piped_video *video, int64_t number, video_frame *frame, weft_error *error);

/* Takes all the frames that it has read into. */
void piped_video_close(piped_video *video, video_frame *frames, size_t count);

#endif
