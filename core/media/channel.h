/* One channel of a pixel: its stored bits, and the value that a shader sees. Pure functions, inline
 * because conversions call them for every value. */
#ifndef WEFT_MEDIA_CHANNEL_H
#define WEFT_MEDIA_CHANNEL_H

#include "base/number.h"
#include "weft/picture.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* `numeric` is never DEPTH here, nor SRGB for alpha. `offset` counts bits from the pixel's start. */
typedef struct channel {
  weft_numeric numeric;
  uint32_t offset, bits;
} channel;

/* The format is not compressed, and `index` is below its channel count. */
static inline channel channel_of(weft_format format, uint32_t index) {
  if (format == WEFT_FORMAT_RGB10A2)
    return (channel){WEFT_NUMERIC_UNORM, 10 * index, index == 3 ? 2 : 10};
  if (format == WEFT_FORMAT_R11G11B10F)
    return (channel){WEFT_NUMERIC_UFLOAT, 11 * index, index == 2 ? 10 : 11};
  const weft_format_info *info = weft_format_describe(format);
  uint32_t bits = 8 * info->bytes / info->channels;
  weft_numeric numeric = info->numeric;
  if (numeric == WEFT_NUMERIC_DEPTH)
    numeric = bits == 32 ? WEFT_NUMERIC_FLOAT : WEFT_NUMERIC_UNORM;
  if (numeric == WEFT_NUMERIC_SRGB && index == 3)
    numeric = WEFT_NUMERIC_UNORM;
  return (channel){numeric, bits * index, bits};
}

/* The sRGB curve; its straight part goes on below 0, and its power part above 1. */
static inline double srgb_to_linear(double value) {
  return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static inline double linear_to_srgb(double value) {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

/* Halves and the packed floats share a 5-bit exponent with a bias of 15, over a mantissa of `bits`. */
static inline double small_float_decode(uint32_t code, uint32_t bits) {
  uint32_t exponent = code >> bits, mantissa = code & ((1u << bits) - 1);
  if (exponent == 31)
    return mantissa ? NAN : INFINITY;
  uint32_t significand = exponent ? mantissa | 1u << bits : mantissa;
  return ldexp(significand, (int)MAX(exponent, 1) - 15 - (int)bits);
}

static inline uint32_t small_float_encode(double magnitude, uint32_t bits) {
  uint32_t infinity = 31u << bits;
  if (!isfinite(magnitude))
    return isnan(magnitude) ? infinity | 1u << (bits - 1) : infinity;
  if (magnitude < 0x1p-14)
    return (uint32_t)rint(magnitude * (1u << (14 + bits)));
  /* Rounds the double's own bits to even; a carry out of the mantissa raises the exponent, as it should. */
  uint64_t wide;
  memcpy(&wide, &magnitude, sizeof wide);
  uint32_t dropped = 52 - bits;
  wide += (UINT64_C(1) << (dropped - 1)) - 1 + (wide >> dropped & 1);
  uint64_t code = (wide >> dropped) - ((uint64_t)(1023 - 15) << bits);
  return (uint32_t)MIN(code, infinity - 1);
}

static inline double float_decode(uint32_t code, uint32_t bits) {
  if (bits == 16)
    return copysign(small_float_decode(code & 0x7fff, 10), code & 0x8000 ? -1 : 1);
  float value;
  memcpy(&value, &code, sizeof value);
  return value;
}

static inline uint32_t float_encode(double value, uint32_t bits) {
  if (bits == 16)
    return (signbit(value) ? 0x8000 : 0) | small_float_encode(fabs(value), 10);
  float single = (float)(isfinite(value) && fabs(value) > FLT_MAX ? copysign(FLT_MAX, value) : value);
  uint32_t code;
  memcpy(&code, &single, sizeof code);
  return code;
}

static inline double largest_code(channel kind) {
  return UINT32_MAX >> (32 - kind.bits);
}

static inline int32_t signed_code(channel kind, uint32_t code) {
  uint32_t sign = 1u << (kind.bits - 1);
  return (int32_t)((code ^ sign) - sign);
}

static inline uint32_t round_within(double value, double low, double high) {
  if (isnan(value))
    return 0;
  double clamped = MIN(MAX(value, low), high);
  return (uint32_t)(int64_t)(clamped + copysign(0.5, clamped));
}

static inline double channel_decode(channel kind, uint32_t code) {
  switch (kind.numeric) {
  case WEFT_NUMERIC_FLOAT:
    return float_decode(code, kind.bits);
  case WEFT_NUMERIC_UFLOAT:
    return small_float_decode(code, kind.bits - 5);
  case WEFT_NUMERIC_SRGB:
    return srgb_to_linear(code / largest_code(kind));
  case WEFT_NUMERIC_UINT:
    return code;
  case WEFT_NUMERIC_SINT:
    return signed_code(kind, code);
  case WEFT_NUMERIC_SNORM:
    return MAX(signed_code(kind, code) / floor(largest_code(kind) / 2), -1);
  default:
    return code / largest_code(kind);
  }
}

/* Rounds to nearest and clamps. NaN is 0 unless the channel is a float, where infinities also stay. */
static inline uint32_t channel_encode(channel kind, double value) {
  double top = largest_code(kind);
  switch (kind.numeric) {
  case WEFT_NUMERIC_FLOAT:
    return float_encode(value, kind.bits);
  case WEFT_NUMERIC_UFLOAT:
    return value < 0 ? 0 : small_float_encode(fabs(value), kind.bits - 5);
  case WEFT_NUMERIC_SRGB:
    return round_within(linear_to_srgb(value) * top, 0, top);
  case WEFT_NUMERIC_UINT:
    return round_within(value, 0, top);
  case WEFT_NUMERIC_SINT:
    return round_within(value, INT32_MIN, INT32_MAX);
  case WEFT_NUMERIC_SNORM:
    return round_within(value * floor(top / 2), -floor(top / 2), floor(top / 2)) & (uint32_t)top;
  default:
    return round_within(value * top, 0, top);
  }
}

/* Channels that are not whole bytes share one 32-bit word. */
static inline uint32_t load_code(const uint8_t *pixel, channel kind) {
  const uint8_t *at = pixel + kind.offset / 8;
  if (kind.bits == 8)
    return *at;
  if (kind.bits == 16) {
    uint16_t code;
    memcpy(&code, at, sizeof code);
    return code;
  }
  uint32_t word;
  memcpy(&word, kind.bits == 32 ? at : pixel, sizeof word);
  return kind.bits == 32 ? word : word >> kind.offset & ((1u << kind.bits) - 1);
}

/* A pixel's channels are stored in order from the first, which clears a shared word. */
static inline void store_code(uint8_t *pixel, channel kind, uint32_t code) {
  uint8_t *at = pixel + kind.offset / 8;
  if (kind.bits == 8) {
    *at = (uint8_t)code;
  } else if (kind.bits == 16) {
    memcpy(at, &(uint16_t){(uint16_t)code}, sizeof(uint16_t));
  } else if (kind.bits == 32 || kind.offset == 0) {
    memcpy(at, &code, sizeof code);
  } else {
    uint32_t word;
    memcpy(&word, pixel, sizeof word);
    word |= code << kind.offset;
    memcpy(pixel, &word, sizeof word);
  }
}

/* What a shader sees in a channel that the format lacks. */
static inline double missing_value(uint32_t index) {
  return index == 3 ? 1 : 0;
}

#endif
