/* Pictures that are decoded before there is anywhere to put them. */
#ifndef WEFT_MEDIA_PRELOAD_H
#define WEFT_MEDIA_PRELOAD_H

#include "weft/picture.h"

/* Waits for a preload of that path, if there is one. True if it fits the plane, which it has then filled. */
bool preload_take(const char *path, const weft_plane *into);

#endif
