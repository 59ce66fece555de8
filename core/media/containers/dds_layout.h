/* The headers of a DDS file as they are stored: the legacy one, and DX10's after it. */
#ifndef WEFT_MEDIA_CONTAINERS_DDS_LAYOUT_H
#define WEFT_MEDIA_CONTAINERS_DDS_LAYOUT_H

#include "media/containers/dds_masks.h"

/* NVIDIA's tools mark a normal map in its pixel format's flags, and may name a swizzle in place of its bits.
 */
#define DDS_NORMALS 0x80000000u
#define DDS_X_IN_ALPHA FOURCC('A', '2', 'D', '5')

/* A legacy header cannot say that colours are linear, so Weft puts this in the first of its spare words. */
#define DDS_LINEAR_MARK FOURCC('W', 'L', 'I', 'N')

typedef struct dds_legacy {
  uint32_t magic, bytes, flags, height, width, pitch, depth, mips, reserved[11];
  dds_pixel_format format;
  uint32_t caps[4], last_reserved;
} dds_legacy;

typedef struct dds_dx10 {
  uint32_t format, dimension, flags, layers, alpha;
} dds_dx10;

enum { HAS_MIP_COUNT = 0x20000, HAS_DEPTH = 0x800000 };             /* in the legacy flags */
enum { IS_CUBE = 0x200, ALL_FACES = 0xfc00, IS_VOLUME = 0x200000 }; /* in the second of its caps */
enum { DIMENSION_1D = 2, DIMENSION_2D, DIMENSION_3D, DX10_IS_CUBE = 0x4 };
enum { ALPHA_UNKNOWN, ALPHA_STRAIGHT, ALPHA_PREMULTIPLIED, ALPHA_OPAQUE, ALPHA_CUSTOM, ALPHA_MODES = 0x7 };

#endif
