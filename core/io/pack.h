/* Packs and sources, inside the room. docs/packs.md gives the format; all numbers in it are little-endian. */
#ifndef WEFT_IO_PACK_H
#define WEFT_IO_PACK_H

#include "base/names.h"
#include "io/file.h"
#include "weft/pack.h"
#include <stdatomic.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the structures below are read as they lie");

#define PACK_MAGIC "WEFTPACK"
enum {
  PACK_VERSION = 1,
  PACK_LEAST_CHUNK = 1 << 10,
  PACK_MOST_CHUNK = 16 << 20,
  PACK_MOST_INDEX = 256 << 20,
  PACK_MOST_NAME = 4095,
};

typedef struct pack_header {
  char magic[8];
  uint32_t version, chunk_bytes;
  char codec[8];
  uint64_t index_offset, index_bytes;
  uint64_t checksum; /* of the index, seeded with that of the fields above */
} pack_header;

/* In the index, each entry is this, its name with zeros up to the next multiple of 8, and its chunks. */
typedef struct pack_record {
  uint64_t bytes, name_bytes;
} pack_record;

typedef struct pack_chunk {
  uint64_t offset, stored_bytes, checksum;
} pack_chunk;

typedef struct pack_entry {
  weft_pack_entry about;
  const pack_chunk *chunks;
} pack_entry;

struct weft_pack {
  arena arena;
  atomic_uint references;
  open_file file;
  pack_header header;
  LIST(pack_entry) entries;
  name_map names;
};

struct weft_source {
  atomic_uint references;
  open_file file; /* or else the next three */
  weft_pack *pack;
  const pack_entry *entry;
  const weft_codec *codec;
};

/* Static data; NULL if there is none of that name. */
const weft_codec *codec_find(const char *name);

uint64_t pack_checksum(const pack_header *header, const void *index);
bool pack_name_is_safe(const char *name);

/* Room for a chunk as stored and as it was, which one thread keeps between reads, and frees. */
typedef struct read_room {
  uint8_t *data;
  size_t bytes;
} read_room;

/* The most that one read at `offset` may take. */
uint64_t source_piece(const weft_source *source, uint64_t offset);
/* `to` is only written, so it may be write-combined memory. */
weft_status source_read(const weft_source *source, uint64_t offset, size_t bytes, void *to, read_room *room,
                        weft_error *error);

#endif
