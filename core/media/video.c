/* Handing a video to Y4M or to the module, which is loaded on first use and stays. */
#include "media/video.h"

#include "base/attributes.h"
#include "io/file.h"
#include "media/module.h"

#include <stdlib.h>
#include <string.h>

weft_status video_module_load(const char *path, const video_module **module, weft_error *error) {
  static const module_name name = {.file = "video.so",
                                   .symbol = "weft_video_module",
                                   .library = "FFmpeg's libraries",
                                   .package = "libavformat-dev, libavcodec-dev and libswscale-dev",
                                   .binds_now = true};
  return module_find(&name, path, (const void **)module, error);
}

static weft_status open_file_of_video(const char *path, video_reader *reader, weft_error *error) {
  struct stat status;
  TRY(file_look_for_content(path, &status, error));
  if (y4m_probe(path, reader))
    return WEFT_OK;
  TRY(video_module_load(path, &reader->module, error));
  return reader->module->open(path, reader, error);
}

weft_status video_open(const char *path, video_reader *reader, weft_error *error) {
  *reader = (video_reader){.metadata = metadata_create()};
  reader->facts.metadata = reader->metadata;
  TRY(reader->metadata ? open_file_of_video(path, reader, error) : fail_memory(error));
  return metadata_has_failed(reader->metadata) ? fail_memory(error) : WEFT_OK;
}

void video_close(video_reader *reader) {
  if (reader->decoder)
    reader->module->close(reader->decoder);
  weft_metadata_destroy(reader->metadata);
  reader->decoder = NULL;
  reader->facts.metadata = reader->metadata = NULL;
}

weft_status video_expect_room(const weft_video_info *info, const char *path, uint64_t bytes, const char *pass,
                              weft_error *error) {
  if (info->bytes <= bytes)
    return WEFT_OK;
  return fail(error, WEFT_BAD_FILE, NOWHERE,
              "a frame of \"%s\" has %llu bytes; pass \"%s\" must upload it to such a buffer", path,
              (unsigned long long)info->bytes, pass);
}

void video_tell_damage(const char *path, video_damage damage, weft_error *warning) {
  long long number = damage.number;
  if (damage.kind == DAMAGE_CUT)
    error_set(warning, WEFT_DAMAGED, NOWHERE,
              "\"%s\" ends early: frame %lld is missing, so frame %lld is its last; copy or export it again",
              path, number + 1, number);
  else
    error_set(warning, WEFT_DAMAGED, NOWHERE, "frame %lld of \"%s\" %s; copy or export the video again",
              number, path,
              damage.kind == DAMAGE_LOST ? "cannot be decoded, so the nearest good one stands in for it"
                                         : "is damaged, and later ones may be too");
}
