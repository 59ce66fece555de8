/* What a picture or a video says of itself, beside its pixels. */
#ifndef WEFT_METADATA_H
#define WEFT_METADATA_H

#include "error.h"

#include <stdint.h>

/* It has a text, or else one or more numbers. These names mean the same in every type of file:
 *
 *   timecode             "01:02:03:04", with ";" before the frames if it drops some
 *   reel                 a text
 *   fps                  frames a second
 *   pixel_aspect         a pixel's width over its height; left out if that is 1
 *   field_order          "top" or "bottom", the field that comes first; left out if there are none
 *   mastering_primaries  the x and y of the mastering display's red, green, blue and white
 *   mastering_luminance  its least and its most, in nits
 *   light_levels         MaxCLL and MaxFALL, in nits
 *
 * These say how a still other than an EXR encodes its values. Its writer takes them too:
 *
 *   encoding:cicp       H.273's primaries, transfer, matrix, and 1 for full range
 *   encoding:profile    an ICC profile
 *   encoding:srgb       the intent of a PNG that says that it is sRGB
 *   encoding:gamma      the power that turns values into light
 *   encoding:primaries  the x and y of red, green, blue and white
 *   encoding:curve      as a DPX names it: "Logarithmic", "Printing density" or "ADX"
 *   encoding:exposure   what red, green and blue have been multiplied by
 *   encoding:alpha      "premultiplied" or "straight"
 *   encoding:bits       of a value in the file
 *   encoding:layers     "faces" or "slices", if a plane that goes to a KTX2 or a DDS is no array
 *   encoding:normals    of a DDS normal map: "flagged", or "swizzled" if it says that x is in alpha
 *   encoding:turned     the EXIF orientation by which the picture has been set upright
 *
 * A DDS or a KTX2 has the first of these, and the others are 1 if it has them:
 *
 *   encoding:container       "DDS" or "KTX2"
 *   encoding:alpha_in_light  its colours were premultiplied before their curve was put on them
 *   encoding:srgb_assumed    its legacy header cannot say sRGB; a DDS written with this gets one too
 *   encoding:wants_mips      it has one mip, and asks for the rest to be made
 *
 * Any other attribute has the name that its file gives it. */
typedef struct weft_attribute {
  const char *name;
  const char *text;
  const double *numbers;
  uint32_t number_count;
  uint32_t text_bytes; /* of a text that may hold zeros, as an ICC profile does; else 0 */
} weft_attribute;

/* No two of its attributes have one name. A host may fill one in for a writer, and then owns all of it. */
typedef struct weft_metadata {
  const weft_attribute *attributes;
  uint32_t count;
} weft_metadata;

/* For one that Weft has made. */
WEFT_API void weft_metadata_destroy(weft_metadata *metadata);

#endif
