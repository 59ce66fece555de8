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
