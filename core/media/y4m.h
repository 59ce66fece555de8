/* What reading and writing YUV4MPEG2 share. */
#ifndef WEFT_MEDIA_Y4M_H
#define WEFT_MEDIA_Y4M_H

#include "media/video.h"

#define Y4M_SIGNATURE "YUV4MPEG2 "
#define Y4M_MARKER "FRAME\n"

/* Takes a name such as "420mpeg2" or "422p10", and lays out the planes with rows of a multiple of `align`
 * bytes. */
bool y4m_lay_out(weft_video_info *info, const char *name, uint32_t align);

/* Sets the reader's facts and `raw_bytes` by a first line. False if Weft does not read such frames itself. */
bool y4m_read_header(const char *line, video_reader *reader);

#endif
