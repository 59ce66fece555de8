/* Reads a video that comes down a pipe. */
#ifndef WEFT_FEED_READERS_PIPED_H
#define WEFT_FEED_READERS_PIPED_H

#include "feed/readers/reader.h"

reader_opener piped_open;

#endif
