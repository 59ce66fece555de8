/* The codes by which DDS and KTX2 files name their formats. One table serves readers and writers. */
#ifndef WEFT_MEDIA_CONTAINERS_CODES_H
#define WEFT_MEDIA_CONTAINERS_CODES_H

#include "weft/format.h"

#define FOURCC(a, b, c, d) ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

/* One way in which files store texels. A code is 0 where that kind of header has none. */
typedef struct format_codes {
  weft_format format; /* which holds them in memory */
  uint32_t vulkan;    /* KTX2's VkFormat */
  uint32_t dxgi;      /* in the DX10 header of a DDS */
  uint32_t fourcc;    /* in the legacy header of a DDS: four letters, or the number of a D3DFORMAT */
  /* NULL if the file's bytes are the format's. Otherwise the fields of a texel from its lowest bit, as in
   * "b5g6r5", where l is grey, x padding and e an exponent. Their numbers are of the format's kind. */
  const char *fields;
} format_codes;

/* The codes to write for a format: its bytes go into the file as they are. NULL if it has none. */
const format_codes *codes_of_format(weft_format format);

/* Each is NULL for a code that Weft does not read. */
const format_codes *codes_of_vulkan(uint32_t vulkan);
const format_codes *codes_of_dxgi(uint32_t dxgi);
const format_codes *codes_of_fourcc(uint32_t fourcc);

/* Whether its DXGI format leaves the type open, and so whether it is sRGB. */
bool codes_are_typeless(const format_codes *codes);

#endif
