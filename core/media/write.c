/* Choosing a codec by extension, and making the file appear whole or not at all. */
#include "media/codec.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

typedef weft_status encode_function(const encoding *job);

#define TAKES(format) (UINT64_C(1) << WEFT_FORMAT_##format)

static const struct encoder {
  const char *extension;
  encode_function *encode;
  uint64_t formats;
  const char *format_names;
} encoders[] = {
    {".png", encode_png, TAKES(RGBA8) | TAKES(SRGBA8) | TAKES(RGBA16), "rgba8 or rgba16"},
    {".jpg", encode_jpeg, TAKES(RGBA8) | TAKES(SRGBA8), "rgba8"},
    {".jpeg", encode_jpeg, TAKES(RGBA8) | TAKES(SRGBA8), "rgba8"},
    {".exr", encode_exr, TAKES(RGBA16F) | TAKES(RGBA32F), "rgba16f or rgba32f"},
    {".hdr", encode_hdr, TAKES(RGBA16F) | TAKES(RGBA32F), "rgba16f or rgba32f"},
};

weft_status encoding_failed(const encoding *job, const char *reason) {
  return fail(job->error, WEFT_IO, NOWHERE, "cannot write \"%s\": %s", job->path, reason);
}

static weft_status encode_bytes(const encoding *job) {
  if (job->from->bytes > 0)
    fwrite(job->from->data, 1, job->from->bytes, job->stream);
  return WEFT_OK;
}

static weft_status check_plane(const encoding *job) {
  const weft_plane *from = job->from;
  const weft_format_info *format = weft_format_describe(from->format);
  if (from->width > PICTURE_MAX_SIZE || from->height > PICTURE_MAX_SIZE)
    return fail(job->error, WEFT_LIMIT, NOWHERE, "\"%s\" would be %ux%u, past the limit of %d pixels a side",
                job->path, from->width, from->height, PICTURE_MAX_SIZE);
  if (!format || !from->data || from->height == 0 ||
      from->bytes < (size_t)from->width * from->height * format->bytes)
    return fail(job->error, WEFT_BAD_VALUE, NOWHERE,
                "the plane for \"%s\" does not hold the pixels that its size and format say", job->path);
  return WEFT_OK;
}

static weft_status choose_encoder(const encoding *job, encode_function **encode) {
  TRY(check_plane(job));
  const char *extension = strrchr(job->path, '.');
  for (size_t i = 0; extension && i < COUNT_OF(encoders); i++) {
    if (strcasecmp(extension, encoders[i].extension) != 0)
      continue;
    if (!(encoders[i].formats >> job->from->format & 1))
      return fail(job->error, WEFT_BAD_VALUE, NOWHERE, "\"%s\" cannot hold %s pixels; convert them to %s",
                  job->path, weft_format_describe(job->from->format)->name, encoders[i].format_names);
    *encode = encoders[i].encode;
    return WEFT_OK;
  }
  return fail(job->error, WEFT_BAD_VALUE, NOWHERE,
              "\"%s\" names no type of picture that Weft writes; end it with .png, .jpg, .exr or .hdr",
              job->path);
}

static weft_status make_folders(const encoding *job, char *path) {
  for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (slash > path && mkdir(path, 0777) != 0 && errno != EEXIST)
      return fail(job->error, WEFT_IO, NOWHERE, "cannot make the folder \"%s\" for \"%s\": %s", path,
                  job->path, strerror(errno));
    *slash = '/';
  }
  return WEFT_OK;
}

/* The name that the finished file is renamed to. A link is followed, and only a regular file is replaced. */
static weft_status prepare_target(const encoding *job, char target[PATH_MAX]) {
  struct stat status;
  if (stat(job->path, &status) != 0) {
    if (snprintf(target, PATH_MAX, "%s", job->path) >= PATH_MAX)
      return encoding_failed(job, strerror(ENAMETOOLONG));
    return make_folders(job, target);
  }
  if (!S_ISREG(status.st_mode))
    return encoding_failed(job, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file");
  return realpath(job->path, target) ? WEFT_OK : encoding_failed(job, strerror(errno));
}

/* Beside the target, since a rename cannot cross file systems. mkstemp would ignore the user's umask. */
static FILE *open_temporary(const char *target, char *path, size_t capacity) {
  static atomic_uint serial;
  const char *slash = strrchr(target, '/');
  int folder = slash ? (int)(slash + 1 - target) : 0;
  FILE *stream;
  do {
    snprintf(path, capacity, "%.*s.weft-%d-%u.tmp", folder, target, getpid(), atomic_fetch_add(&serial, 1));
    stream = fopen(path, "wbxe");
  } while (!stream && errno == EEXIST);
  return stream;
}

static weft_status encode_and_close(const encoding *job, encode_function *encode) {
  weft_status status = encode(job);
  /* The system's reason, such as a full disk, says more than the codec's. */
  if (ferror(job->stream))
    status = encoding_failed(job, strerror(errno));
  if (fclose(job->stream) != 0 && status == WEFT_OK)
    status = encoding_failed(job, strerror(errno));
  return status;
}

weft_status weft_picture_write(const char *path, const weft_plane *from, weft_error *error) {
  encoding job = {.path = path, .from = from, .error = error};
  encode_function *encode = encode_bytes;
  if (from->width > 0)
    TRY(choose_encoder(&job, &encode));
  char target[PATH_MAX], temporary[PATH_MAX + 64];
  TRY(prepare_target(&job, target));
  job.stream = open_temporary(target, temporary, sizeof temporary);
  if (!job.stream)
    return encoding_failed(&job, strerror(errno));
  weft_status status = encode_and_close(&job, encode);
  if (status == WEFT_OK && rename(temporary, target) != 0)
    status = encoding_failed(&job, strerror(errno));
  if (status != WEFT_OK)
    unlink(temporary);
  return status;
}
