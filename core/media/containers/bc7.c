/* BC7: up to three subsets of a block, each with a line through colour and alpha. */
#include "media/containers/bptc.h"

#include <string.h>

/* How many bits each field takes. A block of mode n starts with n zeros and a one. */
typedef struct bc7_mode {
  uint8_t subsets;
  uint8_t partition, rotation, selector;
  uint8_t colour, alpha;
  uint8_t ends_a_low_bit; /* how many ends share one more bit, below those of all their channels; or 0 */
  uint8_t index, second_index;
} bc7_mode;

static const bc7_mode MODES[8] = {
    {3, 4, 0, 0, 4, 0, 1, 3, 0}, {2, 6, 0, 0, 6, 0, 2, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 2, 0},
};

enum { MOST_ENDS = 6 };

static uint32_t channel_bits(const bc7_mode *mode, uint32_t channel) {
  return channel < 3 ? mode->colour : mode->alpha;
}

/* The highest bits are repeated below the lowest. */
static uint32_t to_byte(uint32_t code, uint32_t bits) {
  return code << (8 - bits) | code >> (2 * bits - 8);
}

static void take_ends(bit_reader *reader, const bc7_mode *mode, uint32_t ends[MOST_ENDS][4]) {
  uint32_t count = 2 * mode->subsets, low_bits = mode->ends_a_low_bit ? 1 : 0, low = 0;
  for (uint32_t c = 0; c < 4; c++)
    for (uint32_t end = 0; end < count; end++)
      ends[end][c] = bits_take(reader, channel_bits(mode, c));
  for (uint32_t end = 0; end < count; end++) {
    if (low_bits && end % mode->ends_a_low_bit == 0)
      low = bits_take(reader, 1);
    for (uint32_t c = 0; c < 4; c++) {
      uint32_t bits = channel_bits(mode, c);
      ends[end][c] = bits ? to_byte(ends[end][c] << low_bits | low, bits + low_bits) : UINT8_MAX;
    }
  }
}

/* A rotation exchanges alpha with red, green or blue. */
static uint32_t rotated(uint32_t channel, uint32_t rotation) {
  if (rotation && channel == 3)
    return rotation - 1;
  return channel + 1 == rotation ? 3 : channel;
}

void bc7_decode(const uint8_t *block, block_texels *texels) {
  if (!block[0]) { /* the reserved mode */
    memset(texels, 0, sizeof *texels);
    return;
  }
  uint32_t number = (uint32_t)__builtin_ctz(block[0]);
  const bc7_mode *mode = &MODES[number];
  bit_reader reader = {block, number + 1};
  bptc_partition partition = bptc_partition_of(mode->subsets, bits_take(&reader, mode->partition));
  uint32_t rotation = bits_take(&reader, mode->rotation);
  uint32_t colour_set = bits_take(&reader, mode->selector);
  uint32_t alpha_set = mode->second_index ? 1 - colour_set : 0;
  uint32_t ends[MOST_ENDS][4] = {0};
  take_ends(&reader, mode, ends);
  uint8_t weights[2][BLOCK_TEXELS] = {0};
  bptc_take_weights(&reader, mode->index, partition.anchors, weights[0]);
  if (mode->second_index)
    bptc_take_weights(&reader, mode->second_index, partition.anchors, weights[1]);
  for (uint32_t i = 0; i < BLOCK_TEXELS; i++)
    for (uint32_t c = 0, first = 2 * bptc_subset(partition, i); c < 4; c++) {
      int32_t weight = weights[c < 3 ? colour_set : alpha_set][i];
      int32_t code = bptc_mix((int32_t)ends[first][c], (int32_t)ends[first + 1][c], weight);
      texels->rgba[i][rotated(c, rotation)] = (float)code / UINT8_MAX;
    }
}
