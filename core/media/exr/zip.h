/* OpenEXR's ZIP compression of one chunk, for which the library's own takes several times as long. The even
 * bytes go before the odd ones, each becomes its difference from the one before, and the result is deflated.
 * A chunk holds an even number of bytes, and is stored as it is unless this makes it smaller. */
#ifndef WEFT_MEDIA_EXR_ZIP_H
#define WEFT_MEDIA_EXR_ZIP_H

#ifdef __cplusplus
extern "C" {
#endif

#include "media/deflate.h"

typedef struct exr_chunk {
  const uint8_t *data;
  size_t bytes, value_bytes;
} exr_chunk;

/* `spare` has room for the chunk, and `to` for its bound. Returns the size; 0 if it failed. */
size_t exr_zip(deflater *deflater, exr_chunk chunk, uint8_t *spare, uint8_t *to);
size_t exr_zip_bound(size_t bytes);

/* Replaces the `zipped_bytes` at `chunk` by the `bytes` that they stand for. False if they do not. */
bool exr_unzip(uint8_t *chunk, size_t zipped_bytes, size_t bytes, uint8_t *spare);

#ifdef __cplusplus
}
#endif

#endif
