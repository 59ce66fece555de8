#include "media/stored.h"

#include "media/exif.h"
#include "media/orientation.h"
#include "media/profile.h"
#include "media/tags.h"

#include <stdlib.h>

/* Works in memory of its own, since the job's plane must not be read. */
static weft_status read_and_change(const decoding *job, const stored_picture *stored, stored_reader *read,
                                   void *context) {
  weft_plane plane = *job->into;
  plane.width = (uint32_t)stored->width;
  plane.height = (uint32_t)stored->height;
  plane.bytes = weft_format_bytes(plane.format, plane.width, plane.height);
  if (!(plane.data = malloc(plane.bytes)))
    return fail_memory(job->error);
  decoding as_stored = *job;
  as_stored.into = &plane;
  weft_status status = read(context, &as_stored);
  if (status == WEFT_OK && stored->has_inks)
    status = profile_print(&as_stored, stored->profile);
  if (status == WEFT_OK)
    orientation_undo(stored->orientation, &plane, job->into);
  free(plane.data);
  return status;
}

weft_status stored_deliver(decoding *job, const stored_picture *stored, stored_reader *read, void *context) {
  stored_picture settled = *stored;
  int by_exif = exif_read(stored->exif, job->metadata);
  if (!stored->orientation && by_exif > 1) {
    settled.orientation = by_exif;
    metadata_set_number(job->metadata, TAG_TURNED, by_exif);
  }
  bool is_on_side = orientation_is_on_side(settled.orientation);
  TRY(decoding_header(job, is_on_side ? stored->height : stored->width,
                      is_on_side ? stored->width : stored->height, stored->format, stored->has_alpha));
  if (!stored->has_inks)
    metadata_set_bytes(job->metadata, TAG_PROFILE, stored->profile.data, stored->profile.bytes);
  if (!job->into)
    return WEFT_OK;
  if (settled.orientation > 1 || stored->has_inks)
    return read_and_change(job, &settled, read, context);
  return read(context, job);
}
