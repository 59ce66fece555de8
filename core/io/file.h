/* Reading regular files. */
#ifndef WEFT_IO_FILE_H
#define WEFT_IO_FILE_H

#include "base/error.h"
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

typedef struct open_file {
  char *path; /* NULL unless it is open */
  int descriptor;
  uint64_t bytes;
} open_file;

/* Fails for anything but a regular file, without opening it: a pipe or a device could block. */
weft_status file_look(const char *path, struct stat *status, weft_error *error);

/* The same, but it fails too for what Git LFS leaves in place of a file that it has not fetched. */
weft_status file_look_for_content(const char *path, struct stat *status, weft_error *error);

/* Fails with `missing-file` or `io`, by errno. */
weft_status file_failed(const char *path, weft_error *error);

/* A hash that changes when the file does. A pipe stays the same, whatever goes through it. */
uint64_t file_stamp(const struct stat *status);

/* The same by its path; 0 if there is no such file. */
uint64_t file_stamp_at(const char *path);

weft_status file_open(open_file *file, const char *path, weft_error *error);
void file_close(open_file *file);

/* Reads exactly that much. Any thread may. */
weft_status file_read(const open_file *file, uint64_t offset, size_t bytes, void *to, weft_error *error);

#endif
