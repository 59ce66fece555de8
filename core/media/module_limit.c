/* What the modules and their caller share. Each has a copy of it. */
#include "media/module.h"

weft_status module_check_size(const decoding *job, int64_t width, int64_t height) {
  if (width <= PICTURE_MAX_SIZE && height <= PICTURE_MAX_SIZE && width * height <= MODULE_MOST_PIXELS)
    return WEFT_OK;
  return fail(
      job->error, WEFT_LIMIT, NOWHERE,
      "\"%s\" is %lldx%lld, past the limit for %s files of %d pixels a side and %d in all; scale it down",
      job->path, (long long)width, (long long)height, job->type, PICTURE_MAX_SIZE, MODULE_MOST_PIXELS);
}
