/* The formats of storage images and texel buffers. */
#include "shader/worker/build.h"

#include <string.h>

static const struct {
  SpvImageFormat spirv;
  weft_format format;
} FORMATS[] = {
    {SpvImageFormatRgba16f, WEFT_FORMAT_RGBA16F},
    {SpvImageFormatR8, WEFT_FORMAT_R8},
    {SpvImageFormatRg8, WEFT_FORMAT_RG8},
    {SpvImageFormatRgba8, WEFT_FORMAT_RGBA8},
    {SpvImageFormatR16, WEFT_FORMAT_R16},
    {SpvImageFormatRg16, WEFT_FORMAT_RG16},
    {SpvImageFormatRgba16, WEFT_FORMAT_RGBA16},
    {SpvImageFormatR16f, WEFT_FORMAT_R16F},
    {SpvImageFormatRg16f, WEFT_FORMAT_RG16F},
    {SpvImageFormatR32f, WEFT_FORMAT_R32F},
    {SpvImageFormatRg32f, WEFT_FORMAT_RG32F},
    {SpvImageFormatRgba32f, WEFT_FORMAT_RGBA32F},
    {SpvImageFormatR8ui, WEFT_FORMAT_R8UI},
    {SpvImageFormatRgba8ui, WEFT_FORMAT_RGBA8UI},
    {SpvImageFormatR16ui, WEFT_FORMAT_R16UI},
    {SpvImageFormatRgba16ui, WEFT_FORMAT_RGBA16UI},
    {SpvImageFormatR32ui, WEFT_FORMAT_R32UI},
    {SpvImageFormatRg32ui, WEFT_FORMAT_RG32UI},
    {SpvImageFormatRgba32ui, WEFT_FORMAT_RGBA32UI},
    {SpvImageFormatR32i, WEFT_FORMAT_R32I},
    {SpvImageFormatRg32i, WEFT_FORMAT_RG32I},
    {SpvImageFormatRgba32i, WEFT_FORMAT_RGBA32I},
    {SpvImageFormatRgb10A2, WEFT_FORMAT_RGB10A2},
    {SpvImageFormatR11fG11fB10f, WEFT_FORMAT_R11G11B10F},
    {SpvImageFormatR8Snorm, WEFT_FORMAT_R8SNORM},
    {SpvImageFormatRg8Snorm, WEFT_FORMAT_RG8SNORM},
    {SpvImageFormatRgba8Snorm, WEFT_FORMAT_RGBA8SNORM},
    {SpvImageFormatR16Snorm, WEFT_FORMAT_R16SNORM},
    {SpvImageFormatRg16Snorm, WEFT_FORMAT_RG16SNORM},
    {SpvImageFormatRgba16Snorm, WEFT_FORMAT_RGBA16SNORM},
};

bool format_from_spirv(SpvImageFormat spirv, weft_format *format) {
  for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
    if (FORMATS[i].spirv == spirv) {
      *format = FORMATS[i].format;
      return true;
    }
  return false;
}

SpvImageFormat format_as_spirv(weft_format format) {
  for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
    if (FORMATS[i].format == format)
      return FORMATS[i].spirv;
  return SpvImageFormatUnknown;
}

const weft_format *format_bound_to(const weft_module *module, const char *name) {
  for (uint32_t i = 0; module && i < module->format_count; i++)
    if (!strcmp(module->formats[i].name, name) && weft_format_describe(module->formats[i].format))
      return &module->formats[i].format;
  return NULL;
}
