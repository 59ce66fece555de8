/* The data format descriptor of a KTX2 file, which spells out its format and says what its values mean. */
#ifndef WEFT_MEDIA_CONTAINERS_DESCRIPTOR_WRITE_H
#define WEFT_MEDIA_CONTAINERS_DESCRIPTOR_WRITE_H

#include "weft/container.h"

typedef struct descriptor_sample {
  uint16_t offset; /* in bits */
  uint8_t last_bit, channel;
  uint32_t position;
  uint32_t lower, upper; /* the stored values that mean 0, or -1 if it is signed, and 1 */
} descriptor_sample;

/* A file has the first `total_bytes` of it. */
typedef struct format_descriptor {
  uint32_t total_bytes, vendor_and_type;
  uint16_t version, block_bytes;
  uint8_t model, primaries, transfer, flags;
  uint8_t last_texel[4], plane_bytes[8];
  descriptor_sample samples[4];
} format_descriptor;

format_descriptor format_descriptor_make(const weft_container *container);

#endif
