/* From a picture as its file stores it to the one that a decoder delivers: upright, in RGB, with its tags. */
#ifndef WEFT_MEDIA_STORED_H
#define WEFT_MEDIA_STORED_H

#include "media/codec.h"

typedef struct byte_span {
  const uint8_t *data;
  size_t bytes;
} byte_span;

typedef struct stored_picture {
  int64_t width, height;
  weft_format format;
  bool has_alpha;
  bool has_inks;   /* its four channels are cyan, magenta, yellow and black, with 0 for no ink */
  int orientation; /* from 1 to 8, as TIFF numbers them; 0 leaves it to `exif` */
  byte_span profile, exif;
} stored_picture;

/* Fills the job's plane, which has the stored picture's size and format. */
typedef weft_status stored_reader(void *context, decoding *job);

/* Does the rest of a decoder's job, once that has read the header. */
weft_status stored_deliver(decoding *job, const stored_picture *stored, stored_reader *read, void *context);

#endif
