/* The numbers here are those of the Khronos Data Format Specification. */
#include "media/containers/descriptor_write.h"

#include "base/error.h"
#include "base/format.h"
#include "media/channel.h"
#include "media/containers/ktx2_layout.h"

enum { MODEL_RGBSDA = 1, MODEL_BC1 = 128, MODEL_BC2, MODEL_BC3, MODEL_BC4, MODEL_BC5, MODEL_BC6H, MODEL_BC7 };
enum {
  CHANNEL_COLOR = 0,
  CHANNEL_GREEN = 1,
  CHANNEL_BC1_WITH_ALPHA = 1,
  CHANNEL_DEPTH = 14,
  CHANNEL_ALPHA = 15
};
enum { IS_LINEAR = 0x10, IS_SIGNED = 0x40, IS_FLOAT = 0x80 };
enum { DESCRIPTOR_VERSION = 2 };

#define FLOAT_ONE 0x3f800000u
#define FLOAT_MINUS_ONE 0xbf800000u

static const struct {
  uint8_t primaries, transfer;
} SPACES[] = {
    [WEFT_SPACE_LINEAR] = {PRIMARIES_BT709, TRANSFER_LINEAR},
    [WEFT_SPACE_SRGB] = {PRIMARIES_BT709, TRANSFER_SRGB},
    [WEFT_SPACE_REC709] = {PRIMARIES_BT709, TRANSFER_BT1886},
    [WEFT_SPACE_P3] = {PRIMARIES_DISPLAY_P3, TRANSFER_SRGB},
    [WEFT_SPACE_PQ] = {PRIMARIES_BT2020, TRANSFER_PQ},
    [WEFT_SPACE_HLG] = {PRIMARIES_BT2020, TRANSFER_HLG},
    [WEFT_SPACE_ACESCG] = {PRIMARIES_AP1, TRANSFER_LINEAR},
};

/* A compressed format's samples share its block equally. */
typedef struct block_model {
  uint8_t model, sample_count, channels[2];
} block_model;

static const block_model BLOCK_MODELS[] = {
    [WEFT_FORMAT_BC1] = {MODEL_BC1, 1, {CHANNEL_BC1_WITH_ALPHA}},
    [WEFT_FORMAT_BC1OPAQUE] = {MODEL_BC1, 1, {CHANNEL_COLOR}},
    [WEFT_FORMAT_BC2] = {MODEL_BC2, 2, {CHANNEL_ALPHA, CHANNEL_COLOR}},
    [WEFT_FORMAT_BC3] = {MODEL_BC3, 2, {CHANNEL_ALPHA, CHANNEL_COLOR}},
    [WEFT_FORMAT_BC4] = {MODEL_BC4, 1, {CHANNEL_COLOR}},
    [WEFT_FORMAT_BC4SNORM] = {MODEL_BC4, 1, {CHANNEL_COLOR}},
    [WEFT_FORMAT_BC5] = {MODEL_BC5, 2, {CHANNEL_COLOR, CHANNEL_GREEN}},
    [WEFT_FORMAT_BC5SNORM] = {MODEL_BC5, 2, {CHANNEL_COLOR, CHANNEL_GREEN}},
    [WEFT_FORMAT_BC6H] = {MODEL_BC6H, 1, {CHANNEL_COLOR}},
    [WEFT_FORMAT_BC6HS] = {MODEL_BC6H, 1, {CHANNEL_COLOR}},
    [WEFT_FORMAT_BC7] = {MODEL_BC7, 1, {CHANNEL_COLOR}},
};

static descriptor_sample with_range(descriptor_sample sample, uint8_t qualifiers, uint32_t lower,
                                    uint32_t upper) {
  sample.channel |= qualifiers;
  sample.lower = lower;
  sample.upper = upper;
  return sample;
}

/* The range of a block, which has more than 32 bits, is the whole of a 32-bit number's. */
static descriptor_sample make_sample(channel stored, uint8_t name) {
  descriptor_sample sample = {
      .offset = (uint16_t)stored.offset, .last_bit = (uint8_t)(stored.bits - 1), .channel = name};
  uint32_t most = UINT32_MAX >> (32 - MIN(stored.bits, 32));
  switch (stored.numeric) {
  case WEFT_NUMERIC_FLOAT:
    return with_range(sample, IS_FLOAT | IS_SIGNED, FLOAT_MINUS_ONE, FLOAT_ONE);
  case WEFT_NUMERIC_UFLOAT:
    return with_range(sample, IS_FLOAT, 0, FLOAT_ONE);
  case WEFT_NUMERIC_UINT:
    return with_range(sample, 0, 0, 1);
  case WEFT_NUMERIC_SINT:
    return with_range(sample, IS_SIGNED, UINT32_MAX, 1);
  case WEFT_NUMERIC_SNORM:
    return with_range(sample, IS_SIGNED, stored.bits > 32 ? ~(most / 2) : 0 - most / 2, most / 2);
  default:
    return with_range(sample, 0, 0, most);
  }
}

/* Each of these two returns how many samples it has made. */
static uint32_t describe_block(weft_format format, format_descriptor *descriptor) {
  const weft_format_info *info = weft_format_describe(format);
  const block_model *block = &BLOCK_MODELS[format_without_curve(format)];
  uint32_t bits = 8 * info->bytes / block->sample_count;
  descriptor->model = block->model;
  for (uint32_t i = 0; i < block->sample_count; i++)
    descriptor->samples[i] = make_sample((channel){info->numeric, i * bits, bits}, block->channels[i]);
  return block->sample_count;
}

static uint32_t describe_texel(weft_format format, format_descriptor *descriptor) {
  const weft_format_info *info = weft_format_describe(format);
  descriptor->model = MODEL_RGBSDA;
  for (uint32_t i = 0; i < info->channels; i++) {
    uint8_t name = i == 3 ? CHANNEL_ALPHA : (uint8_t)i;
    descriptor->samples[i] =
        make_sample(channel_of(format, i), info->numeric == WEFT_NUMERIC_DEPTH ? CHANNEL_DEPTH : name);
  }
  return info->channels;
}

/* Integers and depths are no colours, and alpha is never on the colours' curve. */
static void describe_colours(const weft_container *container, format_descriptor *descriptor) {
  weft_numeric numeric = weft_format_describe(container->format)->numeric;
  if (numeric == WEFT_NUMERIC_UINT || numeric == WEFT_NUMERIC_SINT || numeric == WEFT_NUMERIC_DEPTH)
    return;
  descriptor->primaries = SPACES[container->space].primaries;
  descriptor->transfer = SPACES[container->space].transfer;
  descriptor->flags = container->premultiplied ? FLAG_PREMULTIPLIED : 0;
  for (size_t i = 0; descriptor->transfer != TRANSFER_LINEAR && i < COUNT_OF(descriptor->samples); i++)
    if ((descriptor->samples[i].channel & 0xf) == CHANNEL_ALPHA)
      descriptor->samples[i].channel |= IS_LINEAR;
}

format_descriptor format_descriptor_make(const weft_container *container) {
  const weft_format_info *info = weft_format_describe(container->format);
  format_descriptor descriptor = {
      .version = DESCRIPTOR_VERSION,
      .last_texel = {(uint8_t)(info->block_width - 1), (uint8_t)(info->block_height - 1)},
      .plane_bytes = {(uint8_t)info->bytes}};
  uint32_t count = format_is_compressed(container->format) ? describe_block(container->format, &descriptor)
                                                           : describe_texel(container->format, &descriptor);
  describe_colours(container, &descriptor);
  descriptor.total_bytes =
      (uint32_t)(offsetof(format_descriptor, samples) + count * sizeof(descriptor_sample));
  descriptor.block_bytes = (uint16_t)(descriptor.total_bytes - sizeof descriptor.total_bytes);
  return descriptor;
}
