/* The attributes that say how a still encodes its values. weft/metadata.h has their meanings. */
#ifndef WEFT_MEDIA_TAGS_H
#define WEFT_MEDIA_TAGS_H

#include "base/attributes.h"

#include <math.h>
#include <string.h>

#define TAG_PREFIX "encoding:"
#define TAG_CICP TAG_PREFIX "cicp"
#define TAG_PROFILE TAG_PREFIX "profile"
#define TAG_SRGB TAG_PREFIX "srgb"
#define TAG_GAMMA TAG_PREFIX "gamma"
#define TAG_PRIMARIES TAG_PREFIX "primaries"
#define TAG_CURVE TAG_PREFIX "curve"
#define TAG_EXPOSURE TAG_PREFIX "exposure"
#define TAG_ALPHA TAG_PREFIX "alpha"
#define TAG_BITS TAG_PREFIX "bits"
#define TAG_TURNED TAG_PREFIX "turned"
#define TAG_ALPHA_IN_LIGHT TAG_PREFIX "alpha_in_light"
#define TAG_CONTAINER TAG_PREFIX "container"
#define TAG_SRGB_ASSUMED TAG_PREFIX "srgb_assumed"
#define TAG_NORMALS TAG_PREFIX "normals"
#define TAG_WANTS_MIPS TAG_PREFIX "wants_mips"

/* A file's own attribute of such a name is dropped, or it would pass for a tag. */
static inline bool is_tag(const char *name) {
  return strncmp(name, TAG_PREFIX, strlen(TAG_PREFIX)) == 0;
}

static inline void tag_cicp(weft_metadata *metadata, int primaries, int transfer) {
  const double cicp[] = {(double)primaries, (double)transfer, 0, 1};
  metadata_set_numbers(metadata, TAG_CICP, cicp, 4);
}

/* As a GPU needs it: multiplied before any curve, so that what a sampler decodes can be blended. */
static inline void tag_premultiplied_light(weft_metadata *metadata) {
  metadata_set_text(metadata, TAG_ALPHA, "premultiplied");
  metadata_set_number(metadata, TAG_ALPHA_IN_LIGHT, 1);
}

/* Leaves out square pixels, and the nonsense of a header that was never filled in. */
static inline void note_pixel_aspect(weft_metadata *metadata, double width, double height) {
  if (width > 0 && height > 0 && fabs(width / height - 1) > 1e-4 && fabs(log10(width / height)) < 2)
    metadata_set_number(metadata, "pixel_aspect", width / height);
}

/* As a fraction whose parts are at most `largest`. False if pixels are square. */
static inline bool pixel_aspect_of(const weft_metadata *metadata, uint32_t largest, uint32_t fraction[2]) {
  const double *aspect = metadata_numbers(metadata, "pixel_aspect", 1);
  if (!aspect || !(*aspect > 0.01 && *aspect < 100) || *aspect == 1)
    return false;
  fraction[0] = fraction[1] = 1;
  double least_error = INFINITY;
  for (uint32_t height = 1; height <= largest && height * *aspect <= largest && least_error > 1e-6;
       height++) {
    double width = round(height * *aspect), error = fabs(width / height - *aspect);
    if (error < least_error) {
      least_error = error;
      fraction[0] = (uint32_t)width;
      fraction[1] = height;
    }
  }
  return true;
}

#endif
