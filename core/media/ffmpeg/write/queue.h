/* A thread that takes a video's frames from a short queue, so that the host and other videos go on meanwhile.
 * Only the host's thread calls these. */
#ifndef WEFT_MEDIA_FFMPEG_WRITE_QUEUE_H
#define WEFT_MEDIA_FFMPEG_WRITE_QUEUE_H

#include "media/ffmpeg/module.h"

typedef struct frame_queue frame_queue;

/* Called on the thread for each frame in turn, and at the end with NULL. Its first failure ends the queue. */
typedef weft_status frame_taker(void *context, AVFrame *frame, weft_error *error);

/* `name` is the video's, and must outlive the queue. Destroy *queue even on failure. */
weft_status queue_create(frame_taker *take, void *context, const char *name, frame_queue **queue,
                         weft_error *error);

/* Waits for room, and moves the frame's contents into the queue. */
weft_status queue_add(frame_queue *queue, AVFrame *frame, weft_error *error);

/* No more frames come. The second does the same, and waits until the thread is done. */
void queue_end(frame_queue *queue);
weft_status queue_finish(frame_queue *queue, weft_error *error);

/* Drops what is queued. False if the thread is stuck and has been left behind: then whatever it uses must
 * stay. Takes NULL. */
bool queue_destroy(frame_queue *queue);

#endif
