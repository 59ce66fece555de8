#include "io/whole_file.h"

#include "io/nameless.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static weft_status refuse(const char *path, const char *reason, weft_error *error) {
  return fail(error, WEFT_IO, NOWHERE, "cannot write \"%s\": %s", path, reason);
}

weft_status whole_file_failed(const whole_file *file, weft_error *error) {
  return refuse(file->path, strerror(errno), error);
}

static weft_status make_folders(whole_file *file, weft_error *error) {
  char *path = file->target;
  for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (slash > path && mkdir(path, 0777) != 0 && errno != EEXIST)
      return fail(error, WEFT_IO, NOWHERE, "cannot make the folder \"%s\" for \"%s\": %s", path, file->path,
                  strerror(errno));
    *slash = '/';
  }
  return WEFT_OK;
}

static weft_status find_target(whole_file *file, weft_error *error) {
  struct stat status;
  if (stat(file->path, &status) != 0) {
    memcpy(file->target, file->path, sizeof file->target);
    return make_folders(file, error);
  }
  if (!S_ISREG(status.st_mode))
    return refuse(file->path, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file", error);
  return realpath(file->path, file->target) ? WEFT_OK : whole_file_failed(file, error);
}

/* Beside the target, since a rename cannot cross file systems. */
static const char *beside(whole_file *file, const char *name) {
  const char *slash = strrchr(file->target, '/');
  snprintf(file->temporary, sizeof file->temporary, "%.*s%s", slash ? (int)(slash + 1 - file->target) : 0,
           file->target, name);
  return file->temporary;
}

/* Gives a temporary name to the open file `nameless`, or with -1 to a new one. Negative on failure. */
static int take_name(whole_file *file, int nameless) {
  static atomic_uint serial;
  char name[48];
  int result;
  do {
    snprintf(name, sizeof name, ".weft-%d-%u.tmp", getpid(), serial++);
    result = nameless < 0 ? open(beside(file, name), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                          : nameless_name(nameless, beside(file, name));
  } while (result < 0 && errno == EEXIST);
  if (result < 0)
    *file->temporary = '\0';
  return result;
}

/* The file has no name until it is whole, if the file system allows that. */
weft_status whole_file_open(whole_file *file, const char *path, weft_error *error) {
  file->stream = NULL;
  if (snprintf(file->path, sizeof file->path, "%s", path) >= PATH_MAX)
    return refuse(path, strerror(ENAMETOOLONG), error);
  TRY(find_target(file, error));
  int descriptor = nameless_open(beside(file, "."));
  *file->temporary = '\0';
  if (descriptor < 0 && (descriptor = take_name(file, -1)) < 0)
    return whole_file_failed(file, error);
  if ((file->stream = fdopen(descriptor, "wb")))
    return WEFT_OK;
  close(descriptor);
  unlink(file->temporary);
  return fail_memory(error);
}

/* A new file takes its own name at once, so a process that is killed leaves no temporary one. Only a rename
 * can replace a file. */
static bool name_whole_file(whole_file *file) {
  if (fflush(file->stream) != 0)
    return false;
  if (nameless_name(fileno(file->stream), file->target) < 0)
    return take_name(file, fileno(file->stream)) >= 0;
  memcpy(file->temporary, file->target, sizeof file->target);
  return true;
}

weft_status whole_file_close(whole_file *file, weft_status status, weft_error *error) {
  if (!file->stream)
    return status;
  /* The system's reason, such as a full disk, says more than a codec's. */
  if (ferror(file->stream) || (!status && !*file->temporary && !name_whole_file(file)))
    status = whole_file_failed(file, error);
  if (fclose(file->stream) != 0 && !status)
    status = whole_file_failed(file, error);
  file->stream = NULL;
  if (!status && rename(file->temporary, file->target) != 0)
    status = whole_file_failed(file, error);
  if (status)
    unlink(file->temporary);
  return status;
}
