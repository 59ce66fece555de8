#include "media/inlet.h"

#include "base/number.h"
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

/* How soon a read of an idle pipe notices that it has been stopped. */
enum { PATIENCE_MS = 50 };

static bool is_standard_input(const struct stat *status) {
  struct stat own;
  return fstat(STDIN_FILENO, &own) == 0 && own.st_dev == status->st_dev && own.st_ino == status->st_ino;
}

bool inlet_is_pipe(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
    return false;
  return S_ISFIFO(status.st_mode) || !strcmp(path, "/dev/stdin");
}

static size_t read_some(inlet *self, void *to, size_t room) {
  while (!self->is_stopped) {
    if (poll(&(struct pollfd){.fd = self->descriptor, .events = POLLIN}, 1, PATIENCE_MS) <= 0)
      continue;
    ssize_t bytes = read(self->descriptor, to, room);
    if (bytes >= 0 || (errno != EINTR && errno != EAGAIN))
      return (size_t)MAX(bytes, 0);
  }
  return 0;
}

static size_t read_source(video_source *source, void *to, size_t room) {
  inlet *self = (inlet *)source;
  size_t bytes = MIN(room, self->head_bytes - self->head_taken);
  memcpy(to, self->head + self->head_taken, bytes);
  self->head_taken += bytes;
  return bytes ? bytes : read_some(self, to, room);
}

/* Standard input cannot be opened anew if it is a socket. */
weft_status inlet_open(inlet *self, const char *path, const struct stat *status, weft_error *error) {
  self->source.read = read_source;
  self->descriptor = is_standard_input(status) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                               : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (self->descriptor < 0)
    return file_failed(path, error);
  if (isatty(self->descriptor))
    return fail(error, WEFT_BAD_FILE, NOWHERE, "\"%s\" is a terminal; send a video to it through a pipe",
                path);
  return WEFT_OK;
}

void inlet_close(inlet *self) {
  if (self->descriptor >= 0)
    close(self->descriptor);
}

void inlet_look(inlet *self) {
  size_t bytes = 1;
  while (bytes && self->head_bytes < sizeof self->head - 1 && !memchr(self->head, '\n', self->head_bytes)) {
    bytes = read_some(self, self->head + self->head_bytes, sizeof self->head - 1 - self->head_bytes);
    self->head_bytes += bytes;
  }
}

size_t inlet_read(inlet *self, void *to, size_t bytes) {
  size_t done = 0;
  for (size_t got = 1; got && done < bytes; done += got)
    got = read_source(&self->source, (char *)to + done, bytes - done);
  return done;
}
