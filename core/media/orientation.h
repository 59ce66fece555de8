/* The eight ways in which a file may store a picture, as TIFF and EXIF number them. 0 is as 1. */
#ifndef WEFT_MEDIA_ORIENTATION_H
#define WEFT_MEDIA_ORIENTATION_H

#include "weft/picture.h"

/* Whether the file's rows are the picture's columns. */
static inline bool orientation_is_on_side(int orientation) {
  return orientation >= 5;
}

/* Copies a picture and sets it upright. `upright` is written row by row, and never read. */
void orientation_undo(int orientation, const weft_plane *stored, const weft_plane *upright);

#endif
