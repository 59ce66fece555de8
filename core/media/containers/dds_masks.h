/* The pixel format in the legacy header of a DDS file. */
#ifndef WEFT_MEDIA_CONTAINERS_DDS_MASKS_H
#define WEFT_MEDIA_CONTAINERS_DDS_MASKS_H

#include "media/containers/header.h"

enum {
  DDS_HAS_ALPHA = 0x1,
  DDS_ALPHA_ONLY = 0x2,
  DDS_FOURCC = 0x4,
  DDS_PALETTE = 0x8 | 0x10 | 0x20 | 0x800 | 0x1000,
  DDS_RGB = 0x40,
  DDS_YUV = 0x200,
  DDS_LUMINANCE = 0x20000,
  DDS_BUMP_AND_LUMINANCE = 0x40000,
  DDS_BUMP = 0x80000,
};

typedef struct dds_pixel_format {
  uint32_t bytes, flags, fourcc, bits, masks[4];
} dds_pixel_format;

/* Gives the header the format and the layout of a file that describes its texels by masks. */
weft_status dds_take_masks(container_header *header, const dds_pixel_format *given);

#endif
