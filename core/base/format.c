#include "weft/format.h"

#include "base/error.h"

const weft_format_info *weft_format_describe(weft_format format) {
#define INFO(id, name, channels, bytes, numeric, qualifier, vulkan)                                          \
  {name, channels, bytes, WEFT_NUMERIC_##numeric, qualifier},
  static const weft_format_info formats[] = {WEFT_FORMATS(INFO)};
  return (size_t)format < COUNT_OF(formats) ? &formats[format] : NULL;
}
