#include "media/jpeg/markers.h"

#include "base/number.h"
#include "media/exif.h"
#include "media/tags.h"

#include <stdlib.h>

/* A profile comes in pieces. Each has this prefix, its own number from 1, and how many there are. */
#define PROFILE_PREFIX "ICC_PROFILE"

enum { EXIF_MARKER = JPEG_APP0 + 1, PROFILE_MARKER = JPEG_APP0 + 2, MOST_SEGMENT_BYTES = 0xffff - 2 };
enum { PIECE_HEAD = sizeof PROFILE_PREFIX + 2, MOST_PIECE_BYTES = MOST_SEGMENT_BYTES - PIECE_HEAD };

/* ---- Reading ---- */

void markers_keep(j_decompress_ptr jpeg) {
  jpeg_save_markers(jpeg, EXIF_MARKER, MOST_SEGMENT_BYTES);
  jpeg_save_markers(jpeg, PROFILE_MARKER, MOST_SEGMENT_BYTES);
  jpeg_save_markers(jpeg, JPEG_COM, MOST_SEGMENT_BYTES);
}

static void *copy_to_pool(j_decompress_ptr jpeg, const void *data, size_t bytes) {
  char *copy = jpeg->mem->alloc_large((j_common_ptr)jpeg, JPOOL_PERMANENT, bytes + 1);
  copy[bytes] = '\0';
  return memcpy(copy, data, bytes);
}

/* Pieces that do not fit together give a profile of one byte, which shows as a damaged one. */
static byte_span read_profile(j_decompress_ptr jpeg) {
  JOCTET *joined;
  unsigned bytes;
  jpeg->err->msg_code = 0;
  if (!jpeg_read_icc_profile(jpeg, &joined, &bytes))
    return (byte_span){(const uint8_t *)"", jpeg->err->msg_code ? 1 : 0};
  byte_span profile = {copy_to_pool(jpeg, joined, bytes), bytes};
  free(joined);
  return profile;
}

void markers_read(j_decompress_ptr jpeg, stored_picture *stored, weft_metadata *metadata) {
  for (jpeg_saved_marker_ptr each = jpeg->marker_list; each; each = each->next) {
    if (each->marker == EXIF_MARKER && !stored->exif.data && each->data_length > EXIF_PREFIX_BYTES &&
        !memcmp(each->data, EXIF_PREFIX, EXIF_PREFIX_BYTES))
      stored->exif = (byte_span){each->data, each->data_length};
    if (each->marker == JPEG_COM && metadata && each->data_length)
      metadata_set_text(metadata, "Comment", copy_to_pool(jpeg, each->data, each->data_length));
  }
  if (metadata || stored->has_inks)
    stored->profile = read_profile(jpeg);
  /* As FFmpeg, Nuke and Photoshop have it, the densities are a pixel's width and height. */
  note_pixel_aspect(metadata, jpeg->X_density, jpeg->Y_density);
}

/* ---- Writing ---- */

void markers_set_density(j_compress_ptr jpeg, const weft_metadata *metadata) {
  uint32_t aspect[2];
  if (!pixel_aspect_of(metadata, UINT16_MAX, aspect))
    return;
  jpeg->X_density = (UINT16)aspect[0];
  jpeg->Y_density = (UINT16)aspect[1];
}

static void begin_segment(FILE *stream, uint8_t marker, size_t bytes) {
  fwrite((uint8_t[]){0xff, marker, (uint8_t)((bytes + 2) >> 8), (uint8_t)(bytes + 2)}, 1, 4, stream);
}

static void write_segment(FILE *stream, uint8_t marker, const void *data, size_t bytes) {
  if (!data || bytes > MOST_SEGMENT_BYTES)
    return;
  begin_segment(stream, marker, bytes);
  fwrite(data, 1, bytes, stream);
}

static void write_profile(FILE *stream, const uint8_t *profile, size_t bytes) {
  size_t pieces = (bytes + MOST_PIECE_BYTES - 1) / MOST_PIECE_BYTES;
  for (size_t i = 0; pieces <= UINT8_MAX && i < pieces; i++) {
    size_t piece_bytes = MIN(bytes - i * MOST_PIECE_BYTES, MOST_PIECE_BYTES);
    begin_segment(stream, PROFILE_MARKER, PIECE_HEAD + piece_bytes);
    fwrite(PROFILE_PREFIX, 1, sizeof PROFILE_PREFIX, stream);
    fwrite((uint8_t[]){(uint8_t)(i + 1), (uint8_t)pieces}, 1, 2, stream);
    fwrite(profile + i * MOST_PIECE_BYTES, 1, piece_bytes, stream);
  }
}

void markers_write(const encoding *job) {
  const weft_metadata *metadata = &job->desc->metadata;
  byte_span exif = exif_make(metadata);
  write_segment(job->stream, EXIF_MARKER, exif.data, exif.bytes);
  free((void *)exif.data);
  size_t bytes;
  const uint8_t *profile = metadata_bytes(metadata, TAG_PROFILE, &bytes);
  write_profile(job->stream, profile, bytes);
  const char *comment = metadata_text(metadata, "Comment");
  write_segment(job->stream, JPEG_COM, comment, comment ? strlen(comment) : 0);
}
