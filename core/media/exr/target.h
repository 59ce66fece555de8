/* A plane that is filled from some channels of one part, whichever reader decodes them. */
#ifndef WEFT_MEDIA_EXR_TARGET_H
#define WEFT_MEDIA_EXR_TARGET_H

#include "media/codec.h"
#include "media/exr/lines.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct exr_target {
  weft_plane plane;        /* rgba16f if all its channels are halves, or else rgba32f */
  int32_t left, top;       /* of the plane, in the file's pixel space */
  const char *channels[4]; /* become red, green, blue and alpha; NULL gives 0, or an alpha of 1 */
  bool keeps_integers;     /* their bits are copied, and do not become floats */
} exr_target;

/* Decoded rows as a chunk has them: in each row, one channel's line after another. */
typedef struct exr_block {
  const uint8_t *data;
  size_t pixel_bytes; /* of all the channels */
  int64_t left, top;  /* in the file's pixel space */
  uint32_t width, rows;
} exr_block;

typedef struct exr_line {
  size_t offset; /* the bytes that the channels before it take of a pixel */
  exr_value type;
  bool is_there;
} exr_line;

/* Where a target's channels lie in a block. It starts as zero. */
typedef struct exr_lines {
  exr_line of[4];
} exr_lines;

/* Tells `lines` where the channel of that name lies, if the target wants it. */
void exr_note_line(const exr_target *target, const char *name, exr_line line, exr_lines *lines);

/* Whether a block in this place has a pixel of any target. */
bool exr_is_wanted(const exr_block *block, const exr_target *targets, size_t count);

/* Copies what the block has of the target. */
void exr_place(const exr_block *block, const exr_lines *lines, const exr_target *target);

#ifdef __cplusplus
}
#endif

#endif
