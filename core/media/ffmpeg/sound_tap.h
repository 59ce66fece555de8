/* The latest sound of a pipe. Its demuxer adds packets as they pass, and the videos that are being written
 * find it by the pipe's name and each read it at their own pace. Any thread may call these, and none waits.
 */
#ifndef WEFT_MEDIA_FFMPEG_SOUND_TAP_H
#define WEFT_MEDIA_FFMPEG_SOUND_TAP_H

#include "media/ffmpeg/module.h"

typedef struct sound_tap sound_tap;

/* Release *tap even on failure. */
int tap_create(const char *path, const AVFormatContext *from, sound_tap **tap);

/* NULL unless a pipe with that name is being read. Release it. */
sound_tap *tap_find(const char *path);

/* Takes NULL. */
void tap_release(sound_tap *tap);

/* Copies of the pipe's streams of sound, which never change. It cannot be read from. */
const AVFormatContext *tap_streams(const sound_tap *tap);

/* Whether its container is one whose clock may be set anew. */
bool tap_may_jump(const sound_tap *tap);

/* The time of the first frame, in seconds. It is set before anyone reads. */
void tap_set_origin(sound_tap *tap, double seconds);
double tap_origin(const sound_tap *tap);

/* Keeps one of the pipe's packets if it is sound, and drops the oldest to make room. */
void tap_add(sound_tap *tap, const AVPacket *packet);

/* No more will be added. */
void tap_end(sound_tap *tap);

/* Whether every stream has come as far as this time. */
bool tap_reaches(const sound_tap *tap, double seconds);

/* Gives the next packet of one of tap_streams from *cursor on, which starts as 0. It is marked as corrupt if
 * some before it have been dropped. AVERROR(EAGAIN) if it has not come yet, and AVERROR_EOF if none will. */
int tap_read(sound_tap *tap, const AVStream *stream, int64_t *cursor, AVPacket *packet);

#endif
