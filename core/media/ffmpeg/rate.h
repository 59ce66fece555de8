/* Giving a video one constant rate, and each of its frames a number at that rate. */
#ifndef WEFT_MEDIA_FFMPEG_RATE_H
#define WEFT_MEDIA_FFMPEG_RATE_H

#include "media/ffmpeg/demuxer.h"

/* The rate that the container and the codec claim. */
double rate_claimed(const demuxer *demuxer);

/* Whether they agree on a usual one. */
bool rate_is_plain(const demuxer *demuxer);

/* The rate for frames that are shown at these times, in rising seconds from 0. 0 if memory ran out. */
double rate_choose(const demuxer *demuxer, const double *times, uint32_t count);

/* The same from only the first frames. */
double rate_foresee(const demuxer *demuxer, const double *times, uint32_t count);

/* The number of a frame that is shown `place` frames after the first, and follows the one numbered `before`.
 * It is never lower than that; if it is the same, the frame takes that one's place. */
int64_t rate_number(double place, int64_t before);

/* Whether this many seconds between two frames mean that the clock was set anew, as where two broadcasts are
 * joined. */
bool rate_is_jump(const demuxer *demuxer, double seconds);

#endif
