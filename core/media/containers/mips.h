/* From the mips of a DDS or a KTX2 file to planes: inflated, unpacked, swizzled and set upright. */
#ifndef WEFT_MEDIA_CONTAINERS_MIPS_H
#define WEFT_MEDIA_CONTAINERS_MIPS_H

#include "media/containers/header.h"

/* The format of those planes. Blocks stay blocks, unless their texels must be moved. */
weft_format mips_format(const container_header *header);

/* Fills a plane of that format, and of the mip's size, with as many of its layers or slices as the plane has.
 * It never reads the plane. */
weft_status mips_read(const container_header *header, uint32_t mip, const weft_plane *into);

#endif
