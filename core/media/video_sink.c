#include "media/video_sink.h"

#include "base/clock.h"
#include "base/pipe.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_TIMEOUT_SECONDS = 30, RETRY_MILLISECONDS = 10 };

static bool names_standard_output(const char *path) {
  return !strcmp(path, "-") || (!strncmp(path, "-.", 2) && !strchr(path, '/')) ||
         !strcmp(path, "/dev/stdout");
}

weft_video_target weft_video_target_of(const char *path) {
  struct stat status;
  if (names_standard_output(path))
    return WEFT_TARGET_STANDARD_OUTPUT;
  return stat(path, &status) == 0 && S_ISFIFO(status.st_mode) ? WEFT_TARGET_PIPE : WEFT_TARGET_FILE;
}

static weft_status open_standard_output(video_sink *self, int descriptor, weft_error *error) {
  if (isatty(descriptor))
    return fail(
        error, WEFT_IO, NOWHERE,
        "standard output is a terminal, which cannot show a video; pipe it to a program, or name a file");
  self->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  return self->descriptor < 0 ? whole_file_failed(&self->file, error) : WEFT_OK;
}

/* A pipe opens for writing only once it has a reader, and `open` has no deadline of its own. */
static weft_status open_pipe(video_sink *self, weft_error *error) {
  double deadline = clock_seconds() + self->timeout;
  while ((self->descriptor = open(self->file.path, O_WRONLY | O_NONBLOCK | O_CLOEXEC)) < 0) {
    if (errno != ENXIO)
      return whole_file_failed(&self->file, error);
    if (clock_seconds() > deadline)
      return video_pipe_failed(self->file.path, ETIMEDOUT, self->timeout, error);
    uv_sleep(RETRY_MILLISECONDS);
  }
  return WEFT_OK;
}

weft_status video_sink_open(video_sink *self, const weft_video_desc *desc, weft_error *error) {
  weft_video_target target = weft_video_target_of(desc->path);
  if (target == WEFT_TARGET_FILE) {
    TRY(whole_file_open(&self->file, desc->path, error));
    self->descriptor = fileno(self->file.stream);
    return WEFT_OK;
  }
  self->is_pipe = true;
  self->descriptor = -1;
  self->timeout = desc->timeout > 0 ? desc->timeout : USUAL_TIMEOUT_SECONDS;
  snprintf(self->file.path, sizeof self->file.path, "%s", desc->path);
  if (target == WEFT_TARGET_PIPE)
    return open_pipe(self, error);
  return open_standard_output(self, desc->standard_output ? desc->standard_output : STDOUT_FILENO, error);
}

weft_status video_sink_write(video_sink *self, const void *bytes, size_t count, weft_error *error) {
  if (!self->is_pipe)
    return fwrite(bytes, 1, count, self->file.stream) == count ? WEFT_OK
                                                               : whole_file_failed(&self->file, error);
  int failure = pipe_write(self->descriptor, bytes, count, self->timeout);
  return failure ? video_pipe_failed(self->file.path, failure, self->timeout, error) : WEFT_OK;
}

weft_status video_sink_close(video_sink *self, weft_status status, weft_error *error) {
  if (self->is_pipe && self->descriptor >= 0)
    close(self->descriptor);
  self->descriptor = -1;
  return whole_file_close(&self->file, status, error);
}
