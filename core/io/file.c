#include "io/file.h"

#include "base/hash.h"
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

weft_status file_failed(const char *path, weft_error *error) {
  if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG)
    return fail(error, WEFT_MISSING_FILE, NOWHERE, "there is no file \"%s\"; check the path", path);
  return fail(error, WEFT_IO, NOWHERE, "cannot read \"%s\": %s", path, strerror(errno));
}

weft_status file_look(const char *path, struct stat *status, weft_error *error) {
  if (stat(path, status) != 0)
    return file_failed(path, error);
  if (S_ISDIR(status->st_mode))
    return fail(error, WEFT_BAD_FILE, NOWHERE,
                "\"%s\" is a folder; name a file in it, or a sequence such as name.####.png", path);
  return S_ISREG(status->st_mode) ? WEFT_OK
                                  : fail(error, WEFT_BAD_FILE, NOWHERE, "\"%s\" is not a regular file", path);
}

weft_status file_look_for_content(const char *path, struct stat *status, weft_error *error) {
  static const char pointer[] = "version https://git-lfs.";
  enum { MOST_POINTER_BYTES = 1024 };
  TRY(file_look(path, status, error));
  char start[sizeof pointer] = {0};
  open_file file;
  if (status->st_size > MOST_POINTER_BYTES || file_open(&file, path, NULL) != WEFT_OK)
    return WEFT_OK;
  bool is_pointer = !file_read(&file, 0, sizeof start - 1, start, NULL) && !strcmp(start, pointer);
  file_close(&file);
  if (is_pointer)
    return fail(error, WEFT_BAD_FILE, NOWHERE,
                "\"%s\" is a Git LFS pointer; fetch the file itself with `git lfs pull`", path);
  return WEFT_OK;
}

uint64_t file_stamp(const struct stat *status) {
  if (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode))
    return HASH(0, status->st_dev, status->st_ino);
  return HASH(0, status->st_ino, status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
              status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

uint64_t file_stamp_at(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? file_stamp(&status) : 0;
}

weft_status file_open(open_file *file, const char *path, weft_error *error) {
  struct stat status;
  TRY(file_look(path, &status, error));
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return file_failed(path, error);
  *file = (open_file){strdup(path), descriptor, (uint64_t)status.st_size};
  if (file->path)
    return WEFT_OK;
  close(descriptor);
  return fail_memory(error);
}

void file_close(open_file *file) {
  if (file->path)
    close(file->descriptor);
  free(file->path);
  file->path = NULL;
}

weft_status file_read(const open_file *file, uint64_t offset, size_t bytes, void *to, weft_error *error) {
  for (size_t done = 0; done < bytes;) {
    ssize_t got = pread(file->descriptor, (char *)to + done, bytes - done, (off_t)(offset + done));
    if (got == 0)
      return fail(error, WEFT_BAD_FILE, NOWHERE, "\"%s\" is cut short; copy or make it again", file->path);
    if (got < 0 && errno != EINTR)
      return file_failed(file->path, error);
    done += got > 0 ? (size_t)got : 0;
  }
  return WEFT_OK;
}
