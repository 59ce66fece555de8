/* Reading frames that lie in a file as they are, one stride apart. The loader reads them in pieces. */
#ifndef WEFT_FEED_READERS_RANGES_H
#define WEFT_FEED_READERS_RANGES_H

#include "feed/readers/reader.h"

typedef struct range_layout {
  const char *entry; /* of a pack, or NULL */
  uint64_t offset;   /* of the first frame */
  uint64_t bytes;    /* of each */
  uint64_t stride;
  int64_t frame_count; /* 0: as many as the file has room for */
  weft_priority priority;
  const void *header; /* what starts every cell, and is not in the file; it must last as long as the stream */
  size_t header_bytes;
} range_layout;

/* As a reader_opener, for the stream's file. */
weft_status ranges_open(stream *stream, const range_layout *layout, reader **made, weft_error *error);

#endif
