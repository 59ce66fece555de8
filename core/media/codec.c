#include "media/codec.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

weft_status decoding_damaged(const decoding *job, const char *reason) {
  return fail(job->error, WEFT_BAD_FILE, NOWHERE,
              "cannot decode the %s file \"%s\" (%s); copy or export it again", job->type, job->path, reason);
}

static weft_status check_target(const decoding *job) {
  const weft_plane *into = job->into;
  const weft_picture_info *info = &job->info;
  const weft_format_info *found = weft_format_describe(info->format);
  if (into->width != info->width || into->height != info->height || into->format != info->format)
    return fail(job->error, WEFT_BAD_FILE, NOWHERE,
                "\"%s\" is %ux%u %s, but %ux%u %s was expected; every file of an input must have one size "
                "and depth",
                job->path, info->width, info->height, found->name, into->width, into->height,
                weft_format_describe(into->format)->name);
  size_t needed = weft_format_bytes(info->format, info->width, info->height);
  if (!into->data || into->bytes < needed)
    return fail(job->error, WEFT_BAD_VALUE, NOWHERE, "\"%s\" needs a plane of %zu bytes", job->path, needed);
  return WEFT_OK;
}

weft_status decoding_header(decoding *job, int64_t width, int64_t height, weft_format format,
                            bool has_alpha) {
  if (width < 1 || height < 1)
    return decoding_damaged(job, "it has no pixels");
  if (width > PICTURE_MAX_SIZE || height > PICTURE_MAX_SIZE)
    return fail(job->error, WEFT_LIMIT, NOWHERE,
                "\"%s\" is %" PRId64 "x%" PRId64 ", past the limit of %d pixels a side; scale it down",
                job->path, width, height, PICTURE_MAX_SIZE);
  job->info.width = (uint32_t)width;
  job->info.height = (uint32_t)height;
  job->info.format = format;
  job->info.has_alpha = has_alpha;
  return job->into ? check_target(job) : WEFT_OK;
}

weft_status encoding_failed_in(const encoding *job, weft_error *error, const char *reason) {
  return fail(error, WEFT_IO, NOWHERE, "cannot write \"%s\": %s", job->path, reason);
}

weft_status encoding_failed(const encoding *job, const char *reason) {
  return encoding_failed_in(job, job->error, reason);
}

weft_status encoding_write(const encoding *job, const void *data, size_t bytes, weft_error *error) {
  if (fwrite(data, 1, bytes, job->stream) == bytes)
    return WEFT_OK;
  clearerr(job->stream); /* or its owner would give the errno of another thread */
  return encoding_failed_in(job, error, strerror(errno));
}
