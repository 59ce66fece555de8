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
    {WEFT_FORMAT_BC3, 0, 0, FOURCC('R', 'X', 'G', 'B'), NULL},
    {WEFT_FORMAT_BC4, 0, 0, FOURCC('A', 'T', 'I', '1'), NULL},
    {WEFT_FORMAT_BC5, 0, 0, FOURCC('A', 'T', 'I', '2'), NULL},
    {WEFT_FORMAT_RGBA8, 51, 0, 0, NULL},
    {WEFT_FORMAT_RGBA8SNORM, 52, 0, 0, NULL},
    {WEFT_FORMAT_RGBA8UI, 55, 0, 0, NULL},
    {WEFT_FORMAT_SRGBA8, 57, 0, 0, NULL},

    /* Those that are widened. */
    {WEFT_FORMAT_RG8, 1, 0, 0, "g4r4"},
    {WEFT_FORMAT_RGBA8, 2, 191, 0, "a4b4g4r4"},
    {WEFT_FORMAT_RGBA8, 3, 0, 0, "a4r4g4b4"},
    {WEFT_FORMAT_RGBA8, 4, 85, 0, "b5g6r5"},
    {WEFT_FORMAT_RGBA8, 5, 0, 0, "r5g6b5"},
    {WEFT_FORMAT_RGBA8, 6, 0, 0, "a1b5g5r5"},
    {WEFT_FORMAT_RGBA8, 7, 0, 0, "a1r5g5b5"},
    {WEFT_FORMAT_RGBA8, 8, 86, 0, "b5g5r5a1"},
    {WEFT_FORMAT_R32I, 14, 64, 0, "r8"},
    {WEFT_FORMAT_SRGBA8, 15, 0, 0, "r8"},
    {WEFT_FORMAT_RG32UI, 20, 50, 0, "r8g8"},
    {WEFT_FORMAT_RG32I, 21, 52, 0, "r8g8"},
    {WEFT_FORMAT_SRGBA8, 22, 0, 0, "r8g8"},
    {WEFT_FORMAT_RGBA8, 23, 0, 0, "r8g8b8"},
    {WEFT_FORMAT_RGBA8SNORM, 24, 0, 0, "r8g8b8"},
    {WEFT_FORMAT_RGBA8UI, 27, 0, 0, "r8g8b8"},
    {WEFT_FORMAT_RGBA32I, 28, 0, 0, "r8g8b8"},
    {WEFT_FORMAT_SRGBA8, 29, 0, 0, "r8g8b8"},
    {WEFT_FORMAT_RGBA8, 30, 0, 0, "b8g8r8"},
    {WEFT_FORMAT_RGBA8SNORM, 31, 0, 0, "b8g8r8"},
    {WEFT_FORMAT_RGBA8UI, 34, 0, 0, "b8g8r8"},
    {WEFT_FORMAT_RGBA32I, 35, 0, 0, "b8g8r8"},
    {WEFT_FORMAT_SRGBA8, 36, 0, 0, "b8g8r8"},
    {WEFT_FORMAT_RGBA32I, 42, 32, 0, "r8g8b8a8"},
    {WEFT_FORMAT_RGBA8, 44, 87, 0, "b8g8r8a8"},
    {WEFT_FORMAT_RGBA8SNORM, 45, 0, 0, "b8g8r8a8"},
    {WEFT_FORMAT_RGBA8UI, 48, 0, 0, "b8g8r8a8"},
    {WEFT_FORMAT_RGBA32I, 49, 0, 0, "b8g8r8a8"},
    {WEFT_FORMAT_SRGBA8, 50, 91, 0, "b8g8r8a8"},
    {WEFT_FORMAT_RGBA32I, 56, 0, 0, "r8g8b8a8"},
    {WEFT_FORMAT_RGB10A2, 58, 0, 0, "b10g10r10a2"},
    {WEFT_FORMAT_RGBA16SNORM, 59, 0, 0, "b10g10r10a2"},
    {WEFT_FORMAT_RGBA16UI, 62, 0, 0, "b10g10r10a2"},
    {WEFT_FORMAT_RGBA32I, 63, 0, 0, "b10g10r10a2"},
    {WEFT_FORMAT_RGBA16SNORM, 65, 0, 0, "r10g10b10a2"},
    {WEFT_FORMAT_RGBA16UI, 68, 25, 0, "r10g10b10a2"},
    {WEFT_FORMAT_RGBA32I, 69, 0, 0, "r10g10b10a2"},
    {WEFT_FORMAT_R32I, 75, 59, 0, "r16"},
    {WEFT_FORMAT_RG32UI, 81, 36, 0, "r16g16"},
    {WEFT_FORMAT_RG32I, 82, 38, 0, "r16g16"},
    {WEFT_FORMAT_RGBA16, 84, 0, 0, "r16g16b16"},
    {WEFT_FORMAT_RGBA16SNORM, 85, 0, 0, "r16g16b16"},
    {WEFT_FORMAT_RGBA16UI, 88, 0, 0, "r16g16b16"},
    {WEFT_FORMAT_RGBA32I, 89, 0, 0, "r16g16b16"},
    {WEFT_FORMAT_RGBA16F, 90, 0, 0, "r16g16b16"},
    {WEFT_FORMAT_RGBA32I, 96, 14, 0, "r16g16b16a16"},
    {WEFT_FORMAT_RGBA32UI, 104, 7, 0, "r32g32b32"},
    {WEFT_FORMAT_RGBA32I, 105, 8, 0, "r32g32b32"},
    {WEFT_FORMAT_RGBA32F, 106, 6, 0, "r32g32b32"},
    {WEFT_FORMAT_RGBA16F, 123, 67, 0, "r9g9b9e5"},
    {WEFT_FORMAT_R16, 1000156007, 0, 0, "x6r10"},
    {WEFT_FORMAT_RG16, 1000156008, 0, 0, "x6r10x6g10"},
    {WEFT_FORMAT_RGBA16, 1000156009, 0, 0, "x6r10x6g10x6b10x6a10"},
    {WEFT_FORMAT_R16, 1000156017, 0, 0, "x4r12"},
    {WEFT_FORMAT_RG16, 1000156018, 0, 0, "x4r12x4g12"},
    {WEFT_FORMAT_RGBA16, 1000156019, 0, 0, "x4r12x4g12x4b12x4a12"},
    {WEFT_FORMAT_RGBA8, 1000340000, 115, 0, "b4g4r4a4"},
    {WEFT_FORMAT_RGBA8, 1000340001, 0, 0, "r4g4b4a4"},
    {WEFT_FORMAT_RGBA8, 1000470000, 0, 0, "r5g5b5a1"},
    {WEFT_FORMAT_RGBA8, 1000470001, 65, 0, "a8"},
    {WEFT_FORMAT_RGBA8, 0, 88, 0, "b8g8r8x8"},
    {WEFT_FORMAT_SRGBA8, 0, 93, 0, "b8g8r8x8"},

    /* The D3DFORMATs that most tools spell out as masks. */
    {WEFT_FORMAT_RGBA8, 0, 0, 20, "b8g8r8"},
    {WEFT_FORMAT_RGBA8, 0, 0, 21, "b8g8r8a8"},
    {WEFT_FORMAT_RGBA8, 0, 0, 22, "b8g8r8x8"},
    {WEFT_FORMAT_RGBA8, 0, 0, 23, "b5g6r5"},
    {WEFT_FORMAT_RGBA8, 0, 0, 24, "b5g5r5x1"},
    {WEFT_FORMAT_RGBA8, 0, 0, 25, "b5g5r5a1"},
    {WEFT_FORMAT_RGBA8, 0, 0, 26, "b4g4r4a4"},
    {WEFT_FORMAT_RGBA8, 0, 0, 27, "b2g3r3"},
    {WEFT_FORMAT_RGBA8, 0, 0, 28, "a8"},
    {WEFT_FORMAT_RGBA8, 0, 0, 29, "b2g3r3a8"},
    {WEFT_FORMAT_RGBA8, 0, 0, 30, "b4g4r4x4"},
    {WEFT_FORMAT_RGB10A2, 0, 0, 31, NULL},
    {WEFT_FORMAT_RGBA8, 0, 0, 32, NULL},
    {WEFT_FORMAT_RGBA8, 0, 0, 33, "r8g8b8x8"},
    {WEFT_FORMAT_RG16, 0, 0, 34, NULL},
    {WEFT_FORMAT_RGB10A2, 0, 0, 35, "b10g10r10a2"},
    {WEFT_FORMAT_RGBA8, 0, 0, 50, "l8"},
    {WEFT_FORMAT_RGBA8, 0, 0, 51, "l8a8"},
    {WEFT_FORMAT_RGBA8, 0, 0, 52, "l4a4"},
    {WEFT_FORMAT_RG8SNORM, 0, 0, 60, NULL},
    {WEFT_FORMAT_RGBA8SNORM, 0, 0, 63, NULL},
    {WEFT_FORMAT_RG16SNORM, 0, 0, 64, NULL},
    {WEFT_FORMAT_RGBA16, 0, 0, 81, "l16"},
};

/* Each is read as the type that is most usual for its size. */
static const format_codes TYPELESS[] = {
    {WEFT_FORMAT_RGBA32F, 0, 1, 0, NULL},      {WEFT_FORMAT_RGBA16F, 0, 9, 0, NULL},
    {WEFT_FORMAT_RG32F, 0, 15, 0, NULL},       {WEFT_FORMAT_RGB10A2, 0, 23, 0, NULL},
    {WEFT_FORMAT_RGBA8, 0, 27, 0, NULL},       {WEFT_FORMAT_RG16F, 0, 33, 0, NULL},
    {WEFT_FORMAT_R32F, 0, 39, 0, NULL},        {WEFT_FORMAT_RG8, 0, 48, 0, NULL},
    {WEFT_FORMAT_R16F, 0, 53, 0, NULL},        {WEFT_FORMAT_R8, 0, 60, 0, NULL},
    {WEFT_FORMAT_BC1, 0, 70, 0, NULL},         {WEFT_FORMAT_BC2, 0, 73, 0, NULL},
    {WEFT_FORMAT_BC3, 0, 76, 0, NULL},         {WEFT_FORMAT_BC4, 0, 79, 0, NULL},
    {WEFT_FORMAT_BC5, 0, 82, 0, NULL},         {WEFT_FORMAT_BC6H, 0, 94, 0, NULL},
    {WEFT_FORMAT_BC7, 0, 97, 0, NULL},         {WEFT_FORMAT_RGBA32F, 0, 5, 0, "r32g32b32"},
    {WEFT_FORMAT_RGBA8, 0, 90, 0, "b8g8r8a8"}, {WEFT_FORMAT_RGBA8, 0, 92, 0, "b8g8r8x8"},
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

static const format_codes *find_dxgi(const format_codes *rows, size_t count, uint32_t dxgi) {
  for (size_t i = 0; dxgi && i < count; i++)
    if (rows[i].dxgi == dxgi)
      return &rows[i];
  return NULL;
}

const format_codes *codes_of_dxgi(uint32_t dxgi) {
  const format_codes *typed = find_dxgi(CODES, COUNT_OF(CODES), dxgi);
  return typed ? typed : find_dxgi(TYPELESS, COUNT_OF(TYPELESS), dxgi);
}

bool codes_are_typeless(const format_codes *codes) {
  return find_dxgi(TYPELESS, COUNT_OF(TYPELESS), codes->dxgi);
}

const format_codes *codes_of_fourcc(uint32_t fourcc) {
  for (size_t i = 0; fourcc && i < COUNT_OF(CODES); i++)
    if (CODES[i].fourcc == fourcc)
      return &CODES[i];
  return NULL;
}
