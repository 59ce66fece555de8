/* Reading a video: by its decoder or, if it is not compressed, as ranges. */
#ifndef WEFT_FEED_READERS_VIDEO_H
#define WEFT_FEED_READERS_VIDEO_H

#include "feed/readers/reader.h"

reader_opener video_stream_open;

#endif
