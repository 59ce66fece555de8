#include "media/scene/gltf/meshopt_newer.h"

#include <math.h>
#include <string.h>

enum { GROUP = 16, MOST_BLOCK = 256, BLOCK_BYTES = 8192, LEAST_TAIL = 24 };
enum { CONTROL_NARROW, CONTROL_WIDE, CONTROL_ZERO, CONTROL_LITERAL };
enum { DELTAS_OF_BYTES, DELTAS_OF_SHORTS, DELTAS_BY_XOR };

typedef struct input {
  const uint8_t *at, *end;
  bool is_damaged;
} input;

/* Past the end it gives zeros, so that one check can follow a whole block. */
static const uint8_t *take(input *input, size_t count) {
  static const uint8_t zeros[MOST_BLOCK];
  if (count > (size_t)(input->end - input->at)) {
    input->is_damaged = true;
    return zeros;
  }
  input->at += count;
  return input->at - count;
}

/* A delta with all its bits set stands for a whole byte, which follows the group. */
static void read_group(input *input, uint8_t deltas[GROUP], unsigned bits) {
  const uint8_t *packed = take(input, GROUP * bits / 8);
  unsigned full = (1U << bits) - 1;
  for (unsigned i = 0; i < GROUP; i++) {
    unsigned first = i * bits, shift = bits == 1 ? first % 8 : 8 - bits - first % 8;
    unsigned delta = bits ? packed[first / 8] >> shift & full : 0;
    deltas[i] = bits % 8 && delta == full ? *take(input, 1) : (uint8_t)delta;
  }
}

/* The deltas of one byte of each of a block's elements. */
static void read_plane(input *input, uint8_t deltas[MOST_BLOCK], size_t count, unsigned control) {
  static const unsigned widths[] = {0, 1, 2, 4, 8};
  size_t groups = (count + GROUP - 1) / GROUP;
  if (control == CONTROL_ZERO) {
    memset(deltas, 0, count);
  } else if (control == CONTROL_LITERAL) {
    memcpy(deltas, take(input, count), count);
  } else {
    const uint8_t *choices = take(input, (groups + 3) / 4);
    for (size_t i = 0; i < groups; i++)
      read_group(input, deltas + GROUP * i,
                 widths[(choices[i / 4] >> i % 4 * 2 & 3) + (control == CONTROL_WIDE)]);
  }
}

/* Adds zigzag deltas to each of the lanes, `bits` wide, of a word. */
static uint32_t add_lanes(uint32_t before, uint32_t deltas, unsigned bits) {
  uint32_t mask = (1U << bits) - 1, sum = 0;
  for (unsigned shift = 0; shift < 32; shift += bits) {
    uint32_t delta = deltas >> shift & mask;
    uint32_t step = delta & 1 ? ~(delta >> 1) : delta >> 1;
    sum |= (((before >> shift) + step) & mask) << shift;
  }
  return sum;
}

static uint32_t next_word(uint32_t before, uint32_t deltas, unsigned mode) {
  unsigned turn = mode >> 4;
  if ((mode & 15) == DELTAS_BY_XOR)
    return before ^ (deltas >> turn | deltas << (32 - turn) % 32);
  return add_lanes(before, deltas, mode == DELTAS_OF_SHORTS ? 16 : 8);
}

/* `before` is the element that comes before the block. */
static void read_block(input *input, uint8_t *to, size_t count, size_t stride, const uint8_t *before,
                       const uint8_t *modes) {
  const uint8_t *controls = take(input, stride / 4);
  for (size_t channel = 0; channel < stride / 4; channel++) {
    uint8_t planes[4][MOST_BLOCK];
    for (unsigned i = 0; i < 4; i++)
      read_plane(input, planes[i], count, controls[channel] >> 2 * i & 3);
    uint32_t word;
    memcpy(&word, before + 4 * channel, sizeof word);
    for (size_t i = 0; i < count; i++) {
      uint32_t deltas = planes[0][i] | planes[1][i] << 8 | planes[2][i] << 16 | (uint32_t)planes[3][i] << 24;
      word = next_word(word, deltas, modes[channel]);
      memcpy(to + i * stride + 4 * channel, &word, sizeof word);
    }
  }
}

bool decode_newer_attributes(uint8_t *to, size_t count, size_t stride, const uint8_t *from, size_t size) {
  size_t tail = stride + stride / 4, padded_tail = tail < LEAST_TAIL ? LEAST_TAIL : tail;
  if (size < 1 + padded_tail)
    return false;
  const uint8_t *baseline = from + size - tail, *modes = baseline + stride;
  for (size_t i = 0; i < stride / 4; i++)
    if (modes[i] > DELTAS_OF_SHORTS && (modes[i] & 15) != DELTAS_BY_XOR)
      return false;
  input input = {.at = from + 1, .end = from + size - padded_tail};
  size_t fitting = BLOCK_BYTES / stride / GROUP * GROUP, block = fitting < MOST_BLOCK ? fitting : MOST_BLOCK;
  for (size_t first = 0; first < count && !input.is_damaged; first += block)
    read_block(&input, to + first * stride, count - first < block ? count - first : block, stride,
               first ? to + (first - 1) * stride : baseline, modes);
  return !input.is_damaged && input.at == input.end;
}

/* From luma, two signed chromas and alpha. Alpha's highest bit that is set tells how many bits the others
 * use. */
static void decode_color(int32_t color[4], int32_t most) {
  int32_t used = 1;
  while (used < color[3])
    used = 2 * used + 1;
  int32_t luma = color[0], alpha = color[3] & used >> 1;
  int32_t orange = color[1] > most / 2 ? color[1] - most - 1 : color[1];
  int32_t green = color[2] > most / 2 ? color[2] - most - 1 : color[2];
  const int32_t plain[] = {luma + orange - green, luma + green, luma - orange - green, 2 * alpha + alpha % 2};
  for (int i = 0; i < 4; i++)
    color[i] = (int32_t)fminf(fmaxf((float)plain[i] * ((float)most / (float)used) + 0.5F, 0), (float)most);
}

void decode_color_filter(void *values, size_t count, size_t stride) {
  uint8_t *bytes = values;
  uint16_t *shorts = values;
  for (size_t first = 0; first < 4 * count; first += 4) {
    int32_t color[4];
    for (size_t i = 0; i < 4; i++)
      color[i] = stride == 4 ? bytes[first + i] : shorts[first + i];
    decode_color(color, stride == 4 ? UINT8_MAX : UINT16_MAX);
    for (size_t i = 0; i < 4; i++)
      if (stride == 4)
        bytes[first + i] = (uint8_t)color[i];
      else
        shorts[first + i] = (uint16_t)color[i];
  }
}
