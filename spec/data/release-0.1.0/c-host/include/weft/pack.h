/* Packs: named entries, compressed in chunks that can each be read alone. */
#ifndef WEFT_PACK_H
#define WEFT_PACK_H

#include "load.h"
#include <stddef.h>

typedef struct weft_pack weft_pack;
typedef struct weft_pack_writer weft_pack_writer;

/* Several threads call its functions at once. */
typedef struct weft_codec {
  char name[8]; /* padded with zeros */
  /* Returns how many bytes it wrote, or 0 if they do not fit. */
  size_t (*compress)(void *context, const void *from, size_t bytes, void *to, size_t room);
  /* Returns whether that gave exactly `room` bytes. It must be safe on any input. */
  bool (*decompress)(void *context, const void *from, size_t bytes, void *to, size_t room);
  void *context;
} weft_codec;

/* Adds one, for the life of the process, to "none", "lz4", "zstd", "zlib" and "lzma". Any thread may. */
WEFT_API weft_status weft_codec_register(const weft_codec *codec, weft_error *error);

typedef struct weft_pack_desc {
  const char *codec;    /* default "lz4" */
  uint32_t chunk_bytes; /* from 1 KiB to 16 MiB; default 64 KiB */
} weft_pack_desc;

/* The file appears when the writer is finished, and not at all if it is only destroyed. */
WEFT_API weft_status weft_pack_writer_create(const char *path, const weft_pack_desc *desc,
                                             weft_pack_writer **writer, weft_error *error);
/* Appends to an entry, which with `more` stays open while others are written. A name is a relative path with
 * no empty, "." or ".." part. */
WEFT_API weft_status weft_pack_writer_add(weft_pack_writer *writer, const char *name, const void *data,
                                          size_t bytes, bool more, weft_error *error);
WEFT_API weft_status weft_pack_writer_finish(weft_pack_writer *writer, weft_error *error);
WEFT_API void weft_pack_writer_destroy(weft_pack_writer *writer);

typedef struct weft_pack_entry {
  const char *name;
  uint64_t bytes, stored_bytes;
} weft_pack_entry;

/* Reads and checks the index. Any thread may then use the pack. */
WEFT_API weft_status weft_pack_open(const char *path, weft_pack **pack, weft_error *error);
WEFT_API void weft_pack_destroy(weft_pack *pack);
/* The pack owns it; NULL past the last. */
WEFT_API const weft_pack_entry *weft_pack_entry_at(const weft_pack *pack, uint32_t index);
/* As weft_source_open, without reading the index again. */
WEFT_API weft_status weft_pack_source(weft_pack *pack, const char *entry, weft_source **source,
                                      weft_error *error);
/* Reads all of an entry and, unless `path` is NULL, writes it there, whole or not at all. */
WEFT_API weft_status weft_pack_extract(weft_pack *pack, const char *entry, const char *path,
                                       weft_error *error);

#endif
