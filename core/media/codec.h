/* What each type of picture file supplies, and what the types share. Nothing here keeps state. */
#ifndef WEFT_MEDIA_CODEC_H
#define WEFT_MEDIA_CODEC_H

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "base/error.h"
#include "weft/picture.h"

enum { PICTURE_MAX_SIZE = 32768 };

/* What is asked of a type of file that has layers. The decoders of other types leave it alone. */
typedef struct layer_request {
  const weft_picture_layer *wanted; /* one for each plane from the job's `into` on, or one to probe */
  uint32_t count;                   /* 0 for the beauty */
  weft_metadata *names;             /* NULL unless wanted; as weft_picture_probe_layer gives them */
  bool is_honoured;                 /* set by the decoder */
} layer_request;

/* One file being read. The caller owns the stream, which starts at offset 0. */
typedef struct decoding {
  const char *path;
  const char *type; /* "PNG", for messages */
  FILE *stream;
  const weft_plane *into; /* NULL to stop after the header. Written, never read. */
  weft_picture_info info;
  weft_metadata *metadata; /* NULL unless it is wanted. The decoder adds to it, by base/attributes.h. */
  layer_request layers;
  weft_error *error;
} decoding;

/* Takes what the header says into `info`. Fails if that is past the limit or does not match `into`, so a
 * decoder calls it before it allocates or writes anything. */
weft_status decoding_header(decoding *job, int64_t width, int64_t height, weft_format format, bool has_alpha);

/* Fails with `bad-file`, giving the library's reason. */
weft_status decoding_damaged(const decoding *job, const char *reason);

/* One file being written, from a plane in a format that the codec takes. The caller owns the stream, and
 * checks it for errors afterwards. */
typedef struct encoding {
  const char *path;
  FILE *stream;
  const weft_plane *from;
  const weft_picture_desc *desc; /* never NULL */
  weft_error *error;
} encoding;

/* Fails with `io`. */
weft_status encoding_failed(const encoding *job, const char *reason);

/* The same for one of several threads, each of which has an error of its own. */
weft_status encoding_failed_in(const encoding *job, weft_error *error, const char *reason);

/* Adds to the stream, or fails with the system's reason. Any thread may, one at a time. */
weft_status encoding_write(const encoding *job, const void *data, size_t bytes, weft_error *error);

weft_status decode_png(decoding *job);
weft_status decode_jpeg(decoding *job);
weft_status decode_exr(decoding *job);
weft_status decode_hdr(decoding *job);
weft_status decode_tga(decoding *job);
weft_status decode_container(decoding *job);

weft_status encode_png(const encoding *job);
weft_status encode_jpeg(const encoding *job);
weft_status encode_exr(const encoding *job);
weft_status encode_hdr(const encoding *job);

/* TGA has no signature: this says whether the first 18 bytes could be its header. */
bool is_tga_header(const uint8_t head[18]);

static inline uint8_t *plane_row(const weft_plane *plane, size_t y) {
  return (uint8_t *)plane->data + y * weft_format_bytes(plane->format, plane->width, 1);
}

#ifdef __cplusplus
}
#endif

#endif
