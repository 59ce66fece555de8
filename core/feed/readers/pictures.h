/* Reading a still or a numbered sequence. Workers decode the files side by side. */
#ifndef WEFT_FEED_READERS_PICTURES_H
#define WEFT_FEED_READERS_PICTURES_H

#include "feed/readers/reader.h"

reader_opener pictures_open;

/* A hash that changes when any of the files does. */
uint64_t pictures_stamp(const char *path);

#endif
