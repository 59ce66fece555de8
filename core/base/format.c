#include "base/format.h"

#include "base/error.h"

#define INFO(X, id, name, channels, bytes, numeric, qualifier, vulkan, block_width, block_height,            \
             has_stencil)                                                                                    \
  {name, channels, bytes, WEFT_NUMERIC_##numeric, qualifier, block_width, block_height, has_stencil},

static const weft_format_info FORMATS[] = {WEFT_FORMAT_ROWS(INFO, unused)};

const weft_format_info *weft_format_describe(weft_format format) {
  return (size_t)format < COUNT_OF(FORMATS) ? &FORMATS[format] : NULL;
}

uint64_t weft_format_bytes(weft_format format, uint32_t width, uint32_t height) {
  const weft_format_info *info = weft_format_describe(format);
  return info ? format_bytes(info, width, height) : 0;
}

static const struct {
  weft_format plain, curved;
} TWINS[] = {
    {WEFT_FORMAT_RGBA8, WEFT_FORMAT_SRGBA8}, {WEFT_FORMAT_BC1OPAQUE, WEFT_FORMAT_BC1OPAQUESRGB},
    {WEFT_FORMAT_BC1, WEFT_FORMAT_BC1SRGB},  {WEFT_FORMAT_BC2, WEFT_FORMAT_BC2SRGB},
    {WEFT_FORMAT_BC3, WEFT_FORMAT_BC3SRGB},  {WEFT_FORMAT_BC7, WEFT_FORMAT_BC7SRGB},
};

weft_format format_with_curve(weft_format format) {
  for (size_t i = 0; i < COUNT_OF(TWINS); i++)
    if (TWINS[i].plain == format)
      return TWINS[i].curved;
  return format;
}

weft_format format_without_curve(weft_format format) {
  for (size_t i = 0; i < COUNT_OF(TWINS); i++)
    if (TWINS[i].curved == format)
      return TWINS[i].plain;
  return format;
}
