/* Probing and reading a picture by its path. */
#include "media/decode.h"
#include "media/preload.h"
#include "media/sequence.h"

#include <limits.h>
#include <unistd.h>

weft_status weft_picture_probe(const char *path, weft_picture_info *info, weft_error *error) {
  *info = (weft_picture_info){0};
  char first[PATH_MAX];
  sequence_range range = {0};
  bool sequence = access(path, F_OK) != 0 && weft_sequence_path(path, 0, first, sizeof first);
  if (sequence) {
    TRY(sequence_scan(path, &range, error));
    weft_sequence_path(path, range.first, first, sizeof first);
  }
  decoding job = {.path = sequence ? first : path, .error = error};
  TRY(decode_file(&job));
  *info = job.info;
  info->sequence = sequence;
  info->first = range.first;
  info->last = range.last;
  info->stamp = sequence ? range.stamp : job.info.stamp;
  return WEFT_OK;
}

weft_status weft_picture_read(const char *path, const weft_plane *into, weft_error *error) {
  if (!into || !weft_format_describe(into->format))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "reading \"%s\" needs a plane with a known format", path);
  if (preload_take(path, into))
    return WEFT_OK;
  return decode_file(&(decoding){.path = path, .into = into, .error = error});
}
