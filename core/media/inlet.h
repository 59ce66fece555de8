/* The bytes of a pipe, for one thread to read and any other to stop. */
#ifndef WEFT_MEDIA_INLET_H
#define WEFT_MEDIA_INLET_H

#include "media/video.h"

#include <sys/stat.h>

typedef struct inlet {
  video_source source; /* gives what has been looked at, and then the rest */
  int descriptor;
  atomic_bool is_stopped; /* a read then ends soon, as if the pipe had */
  char head[512];         /* the first bytes, as a text */
  size_t head_bytes, head_taken;
} inlet;

/* Whether the path is a named pipe, or is standard input and that is no file. */
bool inlet_is_pipe(const char *path);

/* It waits for no writer. Close it even on failure. */
weft_status inlet_open(inlet *inlet, const char *path, const struct stat *status, weft_error *error);
void inlet_close(inlet *inlet);

/* Fills `head` until it has a whole line, or is full. */
void inlet_look(inlet *inlet);

/* Reads that much, unless the pipe ends first. Returns how much. */
size_t inlet_read(inlet *inlet, void *to, size_t bytes);

#endif
