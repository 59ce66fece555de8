/* What a PNG's IDAT chunks hold, inflated as it is asked for. ISA-L does it, since libdeflate would need the
 * whole file and the whole picture in memory. */
#ifndef WEFT_MEDIA_PNG_STREAM_H
#define WEFT_MEDIA_PNG_STREAM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct pixel_stream pixel_stream;

/* The first IDAT begins at `offset`. The caller frees the result, which is NULL if it cannot be read. */
pixel_stream *pixel_stream_open(int descriptor, off_t offset);

/* False unless there is that much more. */
bool pixel_stream_read(pixel_stream *stream, uint8_t *to, size_t bytes);

/* Whether it holds no more, every checksum is right, and only optional chunks come before the last. */
bool pixel_stream_ends(pixel_stream *stream);

#endif
