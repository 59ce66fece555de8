#include "media/containers/codes.h"

#include "base/error.h"

/* A format's first row is the one to write. */
static const format_codes CODES[] = {
    {WEFT_FORMAT_RGBA16F, 97, 10, 113, NULL},
    {WEFT_FORMAT_R8, 9, 61, 0, NULL},
    {WEFT_FORMAT_RG8, 16, 49, 0, NULL},
    {WEFT_FORMAT_RGBA8, 37, 28, 0, NULL},
    {WEFT_FORMAT_SRGBA8, 43, 29, 0, NULL},
    {WEFT_FORMAT_R16, 70, 56, 0, NULL},
    {WEFT_FORMAT_RG16, 77, 35, 0, NULL},
    {WEFT_FORMAT_RGBA16, 91, 11, 36, NULL},
    {WEFT_FORMAT_R16F, 76, 54, 111, NULL},
    {WEFT_FORMAT_RG16F, 83, 34, 112, NULL},
    {WEFT_FORMAT_R32F, 100, 41, 114, NULL},
    {WEFT_FORMAT_RG32F, 103, 16, 115, NULL},
    {WEFT_FORMAT_RGBA32F, 109, 2, 116, NULL},
    {WEFT_FORMAT_R8UI, 13, 62, 0, NULL},
    {WEFT_FORMAT_RGBA8UI, 41, 30, 0, NULL},
    {WEFT_FORMAT_R16UI, 74, 57, 0, NULL},
    {WEFT_FORMAT_RGBA16UI, 95, 12, 0, NULL},
    {WEFT_FORMAT_R32UI, 98, 42, 0, NULL},
    {WEFT_FORMAT_RG32UI, 101, 17, 0, NULL},
    {WEFT_FORMAT_RGBA32UI, 107, 3, 0, NULL},
    {WEFT_FORMAT_R32I, 99, 43, 0, NULL},
    {WEFT_FORMAT_RG32I, 102, 18, 0, NULL},
    {WEFT_FORMAT_RGBA32I, 108, 4, 0, NULL},
    {WEFT_FORMAT_RGB10A2, 64, 24, 0, NULL},
    {WEFT_FORMAT_R11G11B10F, 122, 26, 0, NULL},
    {WEFT_FORMAT_D16, 124, 55, 0, NULL},
    {WEFT_FORMAT_D32F, 126, 40, 0, NULL},
    {WEFT_FORMAT_R8SNORM, 10, 63, 0, NULL},
    {WEFT_FORMAT_RG8SNORM, 17, 51, 0, NULL},
    {WEFT_FORMAT_RGBA8SNORM, 38, 31, 0, NULL},
    {WEFT_FORMAT_R16SNORM, 71, 58, 0, NULL},
    {WEFT_FORMAT_RG16SNORM, 78, 37, 0, NULL},
    {WEFT_FORMAT_RGBA16SNORM, 92, 13, 110, NULL},
    {WEFT_FORMAT_BC1, 133, 71, FOURCC('D', 'X', 'T', '1'), NULL},
    {WEFT_FORMAT_BC1SRGB, 134, 72, 0, NULL},
    {WEFT_FORMAT_BC1OPAQUE, 131, 0, 0, NULL},
    {WEFT_FORMAT_BC1OPAQUESRGB, 132, 0, 0, NULL},
    {WEFT_FORMAT_BC2, 135, 74, FOURCC('D', 'X', 'T', '3'), NULL},
    {WEFT_FORMAT_BC2SRGB, 136, 75, 0, NULL},
    {WEFT_FORMAT_BC3, 137, 77, FOURCC('D', 'X', 'T', '5'), NULL},
    {WEFT_FORMAT_BC3SRGB, 138, 78, 0, NULL},
    {WEFT_FORMAT_BC4, 139, 80, FOURCC('B', 'C', '4', 'U'), NULL},
    {WEFT_FORMAT_BC4SNORM, 140, 81, FOURCC('B', 'C', '4', 'S'), NULL},
    {WEFT_FORMAT_BC5, 141, 83, FOURCC('B', 'C', '5', 'U'), NULL},
    {WEFT_FORMAT_BC5SNORM, 142, 84, FOURCC('B', 'C', '5', 'S'), NULL},
    {WEFT_FORMAT_BC6H, 143, 95, 0, NULL},
    {WEFT_FORMAT_BC6HS, 144, 96, 0, NULL},
    {WEFT_FORMAT_BC7, 145, 98, 0, NULL},
    {WEFT_FORMAT_BC7SRGB, 146, 99, 0, NULL},

    /* Other names for the same bytes. DXT2 and DXT4 are premultiplied. */
    {WEFT_FORMAT_BC2, 0, 0, FOURCC('D', 'X', 'T', '2'), NULL},
    {WEFT_FORMAT_BC3, 0, 0, FOURCC('D', 'X', 'T', '4'), NULL},
    {WEFT_FORMAT_BC4, 0, 0, FOURCC('A', 'T', 'I', '1'), NULL},
    {WEFT_FORMAT_BC5, 0, 0, FOURCC('A', 'T', 'I', '2'), NULL},
    {WEFT_FORMAT_RGBA8, 51, 0, 0, NULL},
    {WEFT_FORMAT_RGBA8SNORM, 52, 0, 0, NULL},
    {WEFT_FORMAT_RGBA8UI, 55, 0, 0, NULL},
    {WEFT_FORMAT_SRGBA8, 57, 0, 0, NULL},

    /* Typeless, which is read as the type that is most usual for its size. */
    {WEFT_FORMAT_RGBA32F, 0, 1, 0, NULL},
    {WEFT_FORMAT_RGBA16F, 0, 9, 0, NULL},
    {WEFT_FORMAT_RG32F, 0, 15, 0, NULL},
    {WEFT_FORMAT_RGB10A2, 0, 23, 0, NULL},
    {WEFT_FORMAT_RGBA8, 0, 27, 0, NULL},
    {WEFT_FORMAT_RG16F, 0, 33, 0, NULL},
    {WEFT_FORMAT_R32F, 0, 39, 0, NULL},
    {WEFT_FORMAT_RG8, 0, 48, 0, NULL},
    {WEFT_FORMAT_R16F, 0, 53, 0, NULL},
    {WEFT_FORMAT_R8, 0, 60, 0, NULL},
    {WEFT_FORMAT_BC1, 0, 70, 0, NULL},
    {WEFT_FORMAT_BC2, 0, 73, 0, NULL},
    {WEFT_FORMAT_BC3, 0, 76, 0, NULL},
    {WEFT_FORMAT_BC4, 0, 79, 0, NULL},
    {WEFT_FORMAT_BC5, 0, 82, 0, NULL},
    {WEFT_FORMAT_BC6H, 0, 94, 0, NULL},
    {WEFT_FORMAT_BC7, 0, 97, 0, NULL},
    {WEFT_FORMAT_RGBA32F, 0, 5, 0, "r32g32b32"},
    {WEFT_FORMAT_RGBA8, 0, 90, 0, "b8g8r8a8"},
    {WEFT_FORMAT_RGBA8, 0, 92, 0, "b8g8r8x8"},
};

const format_codes *codes_of_format(weft_format format) {
  for (size_t i = 0; i < COUNT_OF(CODES); i++)
    if (CODES[i].format == format)
      return &CODES[i];
  return NULL;
}

const format_codes *codes_of_vulkan(uint32_t vulkan) {
  for (size_t i = 0; vulkan && i < COUNT_OF(CODES); i++)
    if (CODES[i].vulkan == vulkan)
      return &CODES[i];
  return NULL;
}

const format_codes *codes_of_dxgi(uint32_t dxgi) {
  for (size_t i = 0; dxgi && i < COUNT_OF(CODES); i++)
    if (CODES[i].dxgi == dxgi)
      return &CODES[i];
  return NULL;
}

const format_codes *codes_of_fourcc(uint32_t fourcc) {
  for (size_t i = 0; fourcc && i < COUNT_OF(CODES); i++)
    if (CODES[i].fourcc == fourcc)
      return &CODES[i];
  return NULL;
}
