/* Containers: DDS and KTX2 files, which hold a whole texture with its mips, layers, faces and slices. These
 * functions touch no GPU, and any thread may call them. */
#ifndef WEFT_CONTAINER_H
#define WEFT_CONTAINER_H

#include "format.h"
#include "picture.h"

/* A whole texture in host memory. Its mips follow each other from the largest, each as a plane of all its
 * layers or slices. Each mip is half the one before, rounded down, and at least 1. It does not own its data.
 */
typedef struct weft_container {
  void *data; /* NULL where only the shape is meant */
  uint32_t width, height;
  uint32_t slices; /* 0 unless it is a volume */
  uint32_t layers; /* at least 1; a cube has six, in the order +x, -x, +y, -y, +z, -z */
  uint32_t mips;   /* at least 1 */
  bool cube;
  weft_format format;
  weft_space space;   /* of the stored values */
  bool premultiplied; /* its colours are multiplied by their alpha */
} weft_container;

/* Of all its mips. */
WEFT_API uint64_t weft_container_bytes(const weft_container *container);

/* One mip, with all its layers or slices. The caller keeps `mip` below the count. */
WEFT_API weft_plane weft_container_mip(const weft_container *container, uint32_t mip);

/* Reads a file's header, and gives its shape with no data. Its format is the file's, or else one that holds
 * the same values, and is an sRGB one where a sampler can decode its space. The tags that
 * weft_picture_probe_layer gives say more of its colours. Basis, ETC and ASTC are `unsupported`. */
WEFT_API weft_status weft_container_probe(const char *path, weft_container *shape, weft_error *error);

/* Reads it, upright and swizzled, into the caller's memory, which may be write-combined. `into` has the
 * probed shape, but may have fewer mips, and an sRGB format serves for its plain twin. Any other is
 * `bad-file`. */
WEFT_API weft_status weft_container_read(const char *path, const weft_container *into, weft_error *error);

/* Writes it whole and as it is, in the type that the extension names: .ktx2 or .dds. Of `desc`, which may be
 * NULL, a KTX2 takes the compression ("none", "zstd" or "zlib") and the metadata's texts. A DDS can name no
 * space but sRGB. Missing folders are made, and the file appears whole or not at all. */
WEFT_API weft_status weft_container_write(const char *path, const weft_container *from,
                                          const weft_picture_desc *desc, weft_error *error);

#endif
