/* A model's files, and those that it names. A text starts after its byte order mark. */
#ifndef WEFT_MEDIA_SCENE_ASSIMP_FILES_H
#define WEFT_MEDIA_SCENE_ASSIMP_FILES_H

#include "media/scene/beside.h"

#include <assimp/cfileio.h>
#include <stddef.h>

typedef struct file_bytes {
  char *bytes; /* with a zero after them */
  size_t length;
} file_bytes;

extern struct aiFileIO scene_files;

/* Refuses a file that cannot be read. */
file_bytes read_file(const char *path);

/* The same, with blanks for any zeros within it, which ZBrush writes. It refuses UTF-16. */
file_bytes read_text(const char *path);

#endif
