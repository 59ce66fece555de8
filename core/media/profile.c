#include "media/profile.h"

#include "media/module.h"

#include <string.h>

static const module_name PROFILE_MODULE = {
    .file = "icc.so", .symbol = "weft_profile_module", .library = "Little CMS", .package = "liblcms2-dev"};

static bool is_for_inks(byte_span profile) {
  enum { SPACE_AT = 16 };
  return profile.bytes > SPACE_AT + 4 && !memcmp(profile.data + SPACE_AT, "CMYK", 4);
}

static void print_plainly(const weft_plane *plane) {
  size_t count = (size_t)plane->width * plane->height * 4;
  uint8_t *narrow = plane->data;
  uint16_t *wide = plane->data;
  for (size_t at = 0; plane->format == WEFT_FORMAT_RGBA8 && at < count; at++)
    narrow[at] =
        at % 4 == 3 ? 0xff : (uint8_t)(((0xffu - narrow[at]) * (0xffu - narrow[at | 3]) + 0x7f) / 0xff);
  for (size_t at = 0; plane->format == WEFT_FORMAT_RGBA16 && at < count; at++)
    wide[at] = at % 4 == 3 ? 0xffff
                           : (uint16_t)(((0xffffu - wide[at]) * (0xffffu - wide[at | 3]) + 0x7fff) / 0xffff);
}

weft_status profile_print(const decoding *job, byte_span profile) {
  if (!is_for_inks(profile)) {
    print_plainly(job->into);
    return WEFT_OK;
  }
  const void *module;
  TRY(module_find(&PROFILE_MODULE, job->path, &module, job->error));
  bool is_printed = ((const profile_module *)module)->print(profile, job->into);
  return is_printed ? WEFT_OK : decoding_damaged(job, "its CMYK profile is damaged");
}

weft_status weft_plane_apply_profile(const weft_plane *plane, const void *profile, size_t bytes,
                                     weft_error *error) {
  if (plane->format != WEFT_FORMAT_RGBA32F)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "a profile applies only to a plane of rgba32f");
  const void *module;
  TRY(module_find(&PROFILE_MODULE, "an ICC profile of tables", &module, error));
  if (((const profile_module *)module)->to_light((byte_span){profile, bytes}, plane))
    return WEFT_OK;
  return fail(error, WEFT_BAD_FILE, NOWHERE, "the ICC profile is damaged, or not one for RGB");
}
