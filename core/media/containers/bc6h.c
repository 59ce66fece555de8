/* BC6H: one or two subsets of a block, each with a line through the bits of half floats. */
#include "base/error.h"
#include "media/channel.h"
#include "media/containers/bptc.h"

/* The channels of the four ends. */
enum { NONE, R0, G0, B0, R1, G1, B1, R2, G2, B2, R3, G3, B3, VALUE_COUNT };

/* The next bits of a block are those of one value, from one to another, upwards or downwards. */
typedef struct bit_span {
  uint8_t value, from, to;
} bit_span;

typedef struct bc6h_mode {
  uint8_t code;
  uint8_t bits;          /* of the first end */
  uint8_t other_bits[3]; /* where these are fewer, the other ends are differences from it */
  bit_span spans[24];
} bc6h_mode;

/* clang-format off */
static const bc6h_mode MODES[] = {
    {0, 10, {5, 5, 5},
     {{G2, 4, 4}, {B2, 4, 4}, {B3, 4, 4}, {R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 4}, {G3, 4, 4},
      {G2, 0, 3}, {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4},
      {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
    {1, 7, {6, 6, 6},
     {{G2, 5, 5}, {G3, 4, 4}, {G3, 5, 5}, {R0, 0, 6}, {B3, 0, 0}, {B3, 1, 1}, {B2, 4, 4}, {G0, 0, 6},
      {B2, 5, 5}, {B3, 2, 2}, {G2, 4, 4}, {B0, 0, 6}, {B3, 3, 3}, {B3, 5, 5}, {B3, 4, 4}, {R1, 0, 5},
      {G2, 0, 3}, {G1, 0, 5}, {G3, 0, 3}, {B1, 0, 5}, {B2, 0, 3}, {R2, 0, 5}, {R3, 0, 5}}},
    {2, 11, {5, 4, 4},
     {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 4}, {R0, 10, 10}, {G2, 0, 3}, {G1, 0, 3}, {G0, 10, 10},
      {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 3}, {B0, 10, 10}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4}, {B3, 2, 2},
      {R3, 0, 4}, {B3, 3, 3}}},
    {6, 11, {4, 5, 4},
     {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 3}, {R0, 10, 10}, {G3, 4, 4}, {G2, 0, 3}, {G1, 0, 4},
      {G0, 10, 10}, {G3, 0, 3}, {B1, 0, 3}, {B0, 10, 10}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 3}, {B3, 0, 0},
      {B3, 2, 2}, {R3, 0, 3}, {G2, 4, 4}, {B3, 3, 3}}},
    {10, 11, {4, 4, 5},
     {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 3}, {R0, 10, 10}, {B2, 4, 4}, {G2, 0, 3}, {G1, 0, 3},
      {G0, 10, 10}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B0, 10, 10}, {B2, 0, 3}, {R2, 0, 3}, {B3, 1, 1},
      {B3, 2, 2}, {R3, 0, 3}, {B3, 4, 4}, {B3, 3, 3}}},
    {14, 9, {5, 5, 5},
     {{R0, 0, 8}, {B2, 4, 4}, {G0, 0, 8}, {G2, 4, 4}, {B0, 0, 8}, {B3, 4, 4}, {R1, 0, 4}, {G3, 4, 4},
      {G2, 0, 3}, {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4},
      {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
    {18, 8, {6, 5, 5},
     {{R0, 0, 7}, {G3, 4, 4}, {B2, 4, 4}, {G0, 0, 7}, {B3, 2, 2}, {G2, 4, 4}, {B0, 0, 7}, {B3, 3, 3},
      {B3, 4, 4}, {R1, 0, 5}, {G2, 0, 3}, {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1},
      {B2, 0, 3}, {R2, 0, 5}, {R3, 0, 5}}},
    {22, 8, {5, 6, 5},
     {{R0, 0, 7}, {B3, 0, 0}, {B2, 4, 4}, {G0, 0, 7}, {G2, 5, 5}, {G2, 4, 4}, {B0, 0, 7}, {G3, 5, 5},
      {B3, 4, 4}, {R1, 0, 4}, {G3, 4, 4}, {G2, 0, 3}, {G1, 0, 5}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1},
      {B2, 0, 3}, {R2, 0, 4}, {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
    {26, 8, {5, 5, 6},
     {{R0, 0, 7}, {B3, 1, 1}, {B2, 4, 4}, {G0, 0, 7}, {B2, 5, 5}, {G2, 4, 4}, {B0, 0, 7}, {B3, 5, 5},
      {B3, 4, 4}, {R1, 0, 4}, {G3, 4, 4}, {G2, 0, 3}, {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 5},
      {B2, 0, 3}, {R2, 0, 4}, {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
    {30, 6, {6, 6, 6},
     {{R0, 0, 5}, {G3, 4, 4}, {B3, 0, 0}, {B3, 1, 1}, {B2, 4, 4}, {G0, 0, 5}, {G2, 5, 5}, {B2, 5, 5},
      {B3, 2, 2}, {G2, 4, 4}, {B0, 0, 5}, {G3, 5, 5}, {B3, 3, 3}, {B3, 5, 5}, {B3, 4, 4}, {R1, 0, 5},
      {G2, 0, 3}, {G1, 0, 5}, {G3, 0, 3}, {B1, 0, 5}, {B2, 0, 3}, {R2, 0, 5}, {R3, 0, 5}}},
    {3, 10, {10, 10, 10},
     {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 9}, {G1, 0, 9}, {B1, 0, 9}}},
    {7, 11, {9, 9, 9},
     {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 8}, {R0, 10, 10}, {G1, 0, 8}, {G0, 10, 10}, {B1, 0, 8},
      {B0, 10, 10}}},
    {11, 12, {8, 8, 8},
     {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 7}, {R0, 11, 10}, {G1, 0, 7}, {G0, 11, 10}, {B1, 0, 7},
      {B0, 11, 10}}},
    {15, 16, {4, 4, 4},
     {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 3}, {R0, 15, 10}, {G1, 0, 3}, {G0, 15, 10}, {B1, 0, 3},
      {B0, 15, 10}}},
};
/* clang-format on */

/* NULL for one that is reserved. */
static const bc6h_mode *take_mode(bit_reader *reader) {
  uint32_t code = bits_take(reader, reader->bytes[0] & 2 ? 5 : 2);
  for (size_t i = 0; i < COUNT_OF(MODES); i++)
    if (MODES[i].code == code)
      return &MODES[i];
  return NULL;
}

static void take_values(bit_reader *reader, const bc6h_mode *mode, uint32_t values[VALUE_COUNT]) {
  for (const bit_span *span = mode->spans; span->value; span++) {
    int step = span->from <= span->to ? 1 : -1;
    for (int bit = span->from; bit != span->to + step; bit += step)
      values[span->value] |= bits_take(reader, 1) << bit;
  }
}

static int32_t with_sign(uint32_t code, uint32_t bits) {
  return signed_code((channel){.bits = bits}, code);
}

/* From `bits` to `wide` of them. */
static int32_t stretch(int32_t magnitude, uint32_t bits, uint32_t wide) {
  if (bits == wide || magnitude == 0)
    return magnitude;
  if (magnitude >= (1 << bits) - 1)
    return (1 << wide) - 1;
  return ((2 * magnitude + 1) << (wide - 1)) >> bits;
}

/* One channel of one end, in 16 bits. */
static int32_t end_of(const bc6h_mode *mode, const uint32_t *values, uint32_t end, uint32_t c,
                      bool is_signed) {
  uint32_t code = values[R0 + 3 * end + c];
  if (end > 0 && mode->other_bits[c] < mode->bits)
    code = (values[R0 + c] + (uint32_t)with_sign(code, mode->other_bits[c])) & ((1u << mode->bits) - 1);
  if (!is_signed)
    return stretch((int32_t)code, mode->bits, 16);
  int32_t value = with_sign(code, mode->bits);
  return value < 0 ? -stretch(-value, mode->bits - 1u, 15) : stretch(value, mode->bits - 1u, 15);
}

/* The whole range is squeezed into the halves that are finite. */
static float to_float(int32_t mixed, bool is_signed) {
  uint32_t magnitude = (uint32_t)(mixed < 0 ? -mixed : mixed) * 31 >> (is_signed ? 5 : 6);
  return (float)float_decode(mixed < 0 ? magnitude | 0x8000 : magnitude, 16);
}

void bc6h_decode(const uint8_t *block, bool is_signed, block_texels *texels) {
  bit_reader reader = {block, 0};
  const bc6h_mode *mode = take_mode(&reader);
  if (!mode)
    return;
  uint32_t values[VALUE_COUNT] = {0};
  take_values(&reader, mode, values);
  bool is_whole = (mode->code & 3) == 3;
  bptc_partition partition = is_whole ? bptc_partition_of(1, 0) : bptc_partition_of(2, bits_take(&reader, 5));
  uint8_t weights[BLOCK_TEXELS];
  bptc_take_weights(&reader, is_whole ? 4 : 3, partition.anchors, weights);
  for (uint32_t c = 0; c < 3; c++) {
    int32_t ends[4];
    for (uint32_t end = 0; end < 4; end++)
      ends[end] = end_of(mode, values, end, c, is_signed);
    for (uint32_t i = 0; i < BLOCK_TEXELS; i++) {
      uint32_t first = 2 * (bptc_subset(partition, i) & 1);
      texels->rgba[i][c] = to_float(bptc_mix(ends[first], ends[first + 1], weights[i]), is_signed);
    }
  }
}
