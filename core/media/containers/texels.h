/* Texels as files store them where no format of Weft's does: packed, in another order, or of three channels.
 */
#ifndef WEFT_MEDIA_CONTAINERS_TEXELS_H
#define WEFT_MEDIA_CONTAINERS_TEXELS_H

#include "media/channel.h"

/* Where a stored texel has what becomes red, green, blue and alpha. */
typedef struct texel_layout {
  uint32_t bytes;
  channel channels[4]; /* one with no bits is a constant */
  double constants[4];
  channel exponent; /* that the colours share; no bits if there is none */
} texel_layout;

/* Every channel is missing: 0, or 1 for alpha. */
texel_layout layout_empty(uint32_t bytes);

/* Of a format that is not compressed. */
texel_layout layout_of_format(weft_format format);

/* Of the `fields` of a row in the table of codes. */
texel_layout layout_of_fields(const char *fields, weft_format format);

/* `swizzle` has a letter of "rgba01" for each channel. */
texel_layout layout_swizzled(const texel_layout *layout, const char *swizzle);

/* Fills one row of a plane. It reads `from` backwards if `is_reversed`, and only writes the plane. */
void texels_unpack(const texel_layout *layout, const uint8_t *from, bool is_reversed, const weft_plane *row);

#endif
