/* What BC6H and BC7 share: how a block is divided into subsets, and how a texel mixes its subset's ends. */
#ifndef WEFT_MEDIA_CONTAINERS_BPTC_H
#define WEFT_MEDIA_CONTAINERS_BPTC_H

#include "media/containers/blocks.h"

typedef struct bptc_partition {
  uint32_t subsets; /* two bits for each texel */
  uint16_t anchors; /* a bit for each texel whose index is stored without its highest bit */
} bptc_partition;

/* Into one, two or three subsets. `number` is below 64. */
bptc_partition bptc_partition_of(uint32_t subsets, uint32_t number);

static inline uint32_t bptc_subset(bptc_partition partition, uint32_t texel) {
  return partition.subsets >> 2 * texel & 3;
}

/* Reads each texel's index, as the share of the second end in 64ths. */
void bptc_take_weights(bit_reader *reader, uint32_t bits, uint16_t anchors, uint8_t weights[BLOCK_TEXELS]);

static inline int32_t bptc_mix(int32_t first, int32_t second, int32_t weight) {
  return (first * (64 - weight) + second * weight + 32) >> 6;
}

#endif
