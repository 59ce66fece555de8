/* Pixel formats, and pixels in host memory. */
#ifndef WEFT_FORMAT_H
#define WEFT_FORMAT_H

#include "error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How a format's channels are stored. UFLOAT is the packed, unsigned kind. */
typedef enum weft_numeric {
  WEFT_NUMERIC_FLOAT,
  WEFT_NUMERIC_UFLOAT,
  WEFT_NUMERIC_UNORM,
  WEFT_NUMERIC_SRGB,
  WEFT_NUMERIC_UINT,
  WEFT_NUMERIC_SINT,
  WEFT_NUMERIC_DEPTH,
  WEFT_NUMERIC_SNORM,
} weft_numeric;

/* ROW(X, enumerator, name, channels, bytes a block, numeric, GLSL image qualifier, Vulkan's name, block
 * width, block height, whether it has a stencil). New formats go at the end, and so do new columns. */
#define WEFT_FORMAT_ROWS(ROW, X)                                                                             \
  ROW(X, RGBA16F, "rgba16f", 4, 8, FLOAT, "rgba16f", R16G16B16A16_SFLOAT, 1, 1, false)                       \
  ROW(X, R8, "r8", 1, 1, UNORM, "r8", R8_UNORM, 1, 1, false)                                                 \
  ROW(X, RG8, "rg8", 2, 2, UNORM, "rg8", R8G8_UNORM, 1, 1, false)                                            \
  ROW(X, RGBA8, "rgba8", 4, 4, UNORM, "rgba8", R8G8B8A8_UNORM, 1, 1, false)                                  \
  ROW(X, SRGBA8, "srgba8", 4, 4, SRGB, NULL, R8G8B8A8_SRGB, 1, 1, false)                                     \
  ROW(X, R16, "r16", 1, 2, UNORM, "r16", R16_UNORM, 1, 1, false)                                             \
  ROW(X, RG16, "rg16", 2, 4, UNORM, "rg16", R16G16_UNORM, 1, 1, false)                                       \
  ROW(X, RGBA16, "rgba16", 4, 8, UNORM, "rgba16", R16G16B16A16_UNORM, 1, 1, false)                           \
  ROW(X, R16F, "r16f", 1, 2, FLOAT, "r16f", R16_SFLOAT, 1, 1, false)                                         \
  ROW(X, RG16F, "rg16f", 2, 4, FLOAT, "rg16f", R16G16_SFLOAT, 1, 1, false)                                   \
  ROW(X, R32F, "r32f", 1, 4, FLOAT, "r32f", R32_SFLOAT, 1, 1, false)                                         \
  ROW(X, RG32F, "rg32f", 2, 8, FLOAT, "rg32f", R32G32_SFLOAT, 1, 1, false)                                   \
  ROW(X, RGBA32F, "rgba32f", 4, 16, FLOAT, "rgba32f", R32G32B32A32_SFLOAT, 1, 1, false)                      \
  ROW(X, R8UI, "r8ui", 1, 1, UINT, "r8ui", R8_UINT, 1, 1, false)                                             \
  ROW(X, RGBA8UI, "rgba8ui", 4, 4, UINT, "rgba8ui", R8G8B8A8_UINT, 1, 1, false)                              \
  ROW(X, R16UI, "r16ui", 1, 2, UINT, "r16ui", R16_UINT, 1, 1, false)                                         \
  ROW(X, RGBA16UI, "rgba16ui", 4, 8, UINT, "rgba16ui", R16G16B16A16_UINT, 1, 1, false)                       \
  ROW(X, R32UI, "r32ui", 1, 4, UINT, "r32ui", R32_UINT, 1, 1, false)                                         \
  ROW(X, RG32UI, "rg32ui", 2, 8, UINT, "rg32ui", R32G32_UINT, 1, 1, false)                                   \
  ROW(X, RGBA32UI, "rgba32ui", 4, 16, UINT, "rgba32ui", R32G32B32A32_UINT, 1, 1, false)                      \
  ROW(X, R32I, "r32i", 1, 4, SINT, "r32i", R32_SINT, 1, 1, false)                                            \
  ROW(X, RG32I, "rg32i", 2, 8, SINT, "rg32i", R32G32_SINT, 1, 1, false)                                      \
  ROW(X, RGBA32I, "rgba32i", 4, 16, SINT, "rgba32i", R32G32B32A32_SINT, 1, 1, false)                         \
  ROW(X, RGB10A2, "rgb10a2", 4, 4, UNORM, "rgb10_a2", A2B10G10R10_UNORM_PACK32, 1, 1, false)                 \
  ROW(X, R11G11B10F, "r11g11b10f", 3, 4, UFLOAT, "r11f_g11f_b10f", B10G11R11_UFLOAT_PACK32, 1, 1, false)     \
  ROW(X, D16, "d16", 1, 2, DEPTH, NULL, D16_UNORM, 1, 1, false)                                              \
  ROW(X, D32F, "d32f", 1, 4, DEPTH, NULL, D32_SFLOAT, 1, 1, false)                                           \
  ROW(X, D32FS8, "d32fs8", 1, 4, DEPTH, NULL, D32_SFLOAT_S8_UINT, 1, 1, true)                                \
  ROW(X, R8SNORM, "r8snorm", 1, 1, SNORM, "r8_snorm", R8_SNORM, 1, 1, false)                                 \
  ROW(X, RG8SNORM, "rg8snorm", 2, 2, SNORM, "rg8_snorm", R8G8_SNORM, 1, 1, false)                            \
  ROW(X, RGBA8SNORM, "rgba8snorm", 4, 4, SNORM, "rgba8_snorm", R8G8B8A8_SNORM, 1, 1, false)                  \
  ROW(X, R16SNORM, "r16snorm", 1, 2, SNORM, "r16_snorm", R16_SNORM, 1, 1, false)                             \
  ROW(X, RG16SNORM, "rg16snorm", 2, 4, SNORM, "rg16_snorm", R16G16_SNORM, 1, 1, false)                       \
  ROW(X, RGBA16SNORM, "rgba16snorm", 4, 8, SNORM, "rgba16_snorm", R16G16B16A16_SNORM, 1, 1, false)           \
  ROW(X, BC1, "bc1", 4, 8, UNORM, NULL, BC1_RGBA_UNORM_BLOCK, 4, 4, false)                                   \
  ROW(X, BC1SRGB, "bc1srgb", 4, 8, SRGB, NULL, BC1_RGBA_SRGB_BLOCK, 4, 4, false)                             \
  ROW(X, BC1OPAQUE, "bc1opaque", 3, 8, UNORM, NULL, BC1_RGB_UNORM_BLOCK, 4, 4, false)                        \
  ROW(X, BC1OPAQUESRGB, "bc1opaquesrgb", 3, 8, SRGB, NULL, BC1_RGB_SRGB_BLOCK, 4, 4, false)                  \
  ROW(X, BC2, "bc2", 4, 16, UNORM, NULL, BC2_UNORM_BLOCK, 4, 4, false)                                       \
  ROW(X, BC2SRGB, "bc2srgb", 4, 16, SRGB, NULL, BC2_SRGB_BLOCK, 4, 4, false)                                 \
  ROW(X, BC3, "bc3", 4, 16, UNORM, NULL, BC3_UNORM_BLOCK, 4, 4, false)                                       \
  ROW(X, BC3SRGB, "bc3srgb", 4, 16, SRGB, NULL, BC3_SRGB_BLOCK, 4, 4, false)                                 \
  ROW(X, BC4, "bc4", 1, 8, UNORM, NULL, BC4_UNORM_BLOCK, 4, 4, false)                                        \
  ROW(X, BC4SNORM, "bc4snorm", 1, 8, SNORM, NULL, BC4_SNORM_BLOCK, 4, 4, false)                              \
  ROW(X, BC5, "bc5", 2, 16, UNORM, NULL, BC5_UNORM_BLOCK, 4, 4, false)                                       \
  ROW(X, BC5SNORM, "bc5snorm", 2, 16, SNORM, NULL, BC5_SNORM_BLOCK, 4, 4, false)                             \
  ROW(X, BC6H, "bc6h", 3, 16, UFLOAT, NULL, BC6H_UFLOAT_BLOCK, 4, 4, false)                                  \
  ROW(X, BC6HS, "bc6hs", 3, 16, FLOAT, NULL, BC6H_SFLOAT_BLOCK, 4, 4, false)                                 \
  ROW(X, BC7, "bc7", 4, 16, UNORM, NULL, BC7_UNORM_BLOCK, 4, 4, false)                                       \
  ROW(X, BC7SRGB, "bc7srgb", 4, 16, SRGB, NULL, BC7_SRGB_BLOCK, 4, 4, false)

/* X(enumerator, name, channels, bytes a block, numeric, GLSL image qualifier, Vulkan's name), for each. */
#define WEFT_FORMATS(X) WEFT_FORMAT_ROWS(WEFT_FORMAT_FIRST_COLUMNS, X)
#define WEFT_FORMAT_FIRST_COLUMNS(X, id, name, channels, bytes, numeric, qualifier, vulkan, ...)             \
  X(id, name, channels, bytes, numeric, qualifier, vulkan)

typedef enum weft_format {
#define WEFT_X(id, ...) WEFT_FORMAT_##id,
  WEFT_FORMATS(WEFT_X)
#undef WEFT_X
} weft_format;

typedef struct weft_format_info {
  const char *name;
  uint32_t channels;
  uint32_t bytes; /* of a block */
  weft_numeric numeric;
  const char *qualifier; /* NULL if a shader cannot write it as an image */
  uint32_t block_width,
      block_height; /* the pixels that are stored together: 1 by 1 unless it is compressed */
  bool has_stencil; /* which `bytes` leaves out */
} weft_format_info;

/* Static data; NULL past the last format. */
WEFT_API const weft_format_info *weft_format_describe(weft_format format);

/* The bytes of one tightly packed layer of this size, in whole blocks; 0 past the last format. */
WEFT_API uint64_t weft_format_bytes(weft_format format, uint32_t width, uint32_t height);

/* How stored values relate to linear light with Rec. 709 primaries, in which 1 is SDR white. Alpha is never
 * encoded. */
typedef enum weft_space {
  WEFT_SPACE_LINEAR,
  WEFT_SPACE_SRGB,
  WEFT_SPACE_REC709, /* as a display shows it: BT.1886, a power of 2.4 */
  WEFT_SPACE_P3,     /* Display P3 */
  WEFT_SPACE_PQ,     /* BT.2100, as is the next, with white at 203 nits */
  WEFT_SPACE_HLG,    /* on a display of 1,000 nits */
  WEFT_SPACE_ACESCG,
} weft_space;

/* Tightly packed rows from the top left, in host byte order, one layer or slice after another.
 * A buffer's contents have a width of 0. A plane does not own its data. */
typedef struct weft_plane {
  void *data;
  size_t bytes;
  uint32_t width, height, layers;
  weft_format format;
  weft_space space;
} weft_plane;

#endif
