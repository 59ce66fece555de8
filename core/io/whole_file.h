/* Writing a file that appears whole or not at all. */
#ifndef WEFT_IO_WHOLE_FILE_H
#define WEFT_IO_WHOLE_FILE_H

#include "base/error.h"
#include <limits.h>
#include <stdio.h>

typedef struct whole_file {
  FILE *stream;
  char path[PATH_MAX];           /* as the user gave it */
  char target[PATH_MAX];         /* with links followed */
  char temporary[PATH_MAX + 64]; /* empty while it has no name */
} whole_file;

/* Missing folders are made, and only a regular file is replaced. */
weft_status whole_file_open(whole_file *file, const char *path, weft_error *error);

/* Fails with `io` and the system's reason. */
weft_status whole_file_failed(const whole_file *file, weft_error *error);

/* Keeps the file if `status` is WEFT_OK, and else drops it. Takes one that is closed, or zeroed. */
weft_status whole_file_close(whole_file *file, weft_status status, weft_error *error);

#endif
