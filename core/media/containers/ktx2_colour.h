/* What the descriptor of a KTX2 file says of its colours. */
#ifndef WEFT_MEDIA_CONTAINERS_KTX2_COLOUR_H
#define WEFT_MEDIA_CONTAINERS_KTX2_COLOUR_H

#include "media/containers/header.h"

/* The start of a data format descriptor, whose first block is the basic one. */
typedef struct ktx2_descriptor {
  uint32_t bytes, block_type, block_version;
  uint8_t model, primaries, transfer, flags;
} ktx2_descriptor;

/* Gives a header that has its format its space, its alpha and their tags. */
void ktx2_take_colour(container_header *header, const ktx2_descriptor *descriptor);

#endif
