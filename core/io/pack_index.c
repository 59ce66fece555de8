/* Opening a pack. Every number in the index is checked here, so that reads can trust it. */
#include "base/hash.h"
#include "base/number.h"
#include "io/pack.h"

#include <stdlib.h>

uint64_t pack_checksum(const pack_header *header, const void *index) {
  return hash_bytes(hash_bytes(0, header, offsetof(pack_header, checksum)), index, header->index_bytes);
}

bool pack_name_is_safe(const char *name) {
  for (const char *part = name;; part += strcspn(part, "/") + 1) {
    size_t length = strcspn(part, "/");
    if (length <= 2 && strspn(part, ".") == length)
      return false;
    if (!part[length])
      return part + length - name <= PACK_MOST_NAME;
  }
}

static weft_status damaged(const weft_pack *pack, const char *reason, weft_error *error) {
  return fail(error, WEFT_BAD_FILE, NOWHERE, "the pack \"%s\" is damaged: %s; copy or make it again",
              pack->file.path, reason);
}

static weft_status read_header(weft_pack *pack, weft_error *error) {
  pack_header *header = &pack->header;
  TRY(file_read(&pack->file, 0, MIN(pack->file.bytes, sizeof *header), header, error));
  if (memcmp(header->magic, PACK_MAGIC, sizeof header->magic) != 0)
    return fail(error, WEFT_BAD_FILE, NOWHERE, "\"%s\" is not a pack; make one with `weft pack`",
                pack->file.path);
  if (header->version > PACK_VERSION)
    return fail(error, WEFT_BAD_FILE, NOWHERE, "the pack \"%s\" has version %u, which needs a newer Weft",
                pack->file.path, header->version);
  if (header->index_offset < sizeof *header || header->index_offset > pack->file.bytes ||
      header->index_bytes != pack->file.bytes - header->index_offset)
    return damaged(pack, "it is not as long as its header says", error);
  if (!header->version || header->chunk_bytes < PACK_LEAST_CHUNK || header->chunk_bytes > PACK_MOST_CHUNK ||
      header->index_bytes > PACK_MOST_INDEX)
    return damaged(pack, "its header is out of range", error);
  return WEFT_OK;
}

typedef struct index_reader {
  weft_pack *pack;
  const char *next;
  uint64_t left;
  /* The bytes between the header and the index that no chunk has taken, so that none is counted many times.
   */
  uint64_t unclaimed;
} index_reader;

static const void *take(index_reader *reader, uint64_t count, size_t size) {
  if (count > reader->left / size)
    return NULL;
  reader->left -= count * size;
  reader->next += count * size;
  return reader->next - count * size;
}

static bool check_chunks(index_reader *reader, pack_entry *entry, uint64_t count) {
  const pack_header *header = &reader->pack->header;
  for (uint64_t i = 0; i < count; i++) {
    pack_chunk chunk = entry->chunks[i];
    uint64_t plain = MIN(header->chunk_bytes, entry->about.bytes - i * header->chunk_bytes);
    if (!chunk.stored_bytes || chunk.stored_bytes > MIN(plain, reader->unclaimed) ||
        chunk.offset < sizeof *header || chunk.offset > header->index_offset - chunk.stored_bytes)
      return false;
    reader->unclaimed -= chunk.stored_bytes;
    entry->about.stored_bytes += chunk.stored_bytes;
  }
  return true;
}

static weft_status read_entry(index_reader *reader, weft_error *error) {
  weft_pack *pack = reader->pack;
  const pack_record *record = take(reader, 1, sizeof *record);
  const char *name = record ? take(reader, record->name_bytes / 8 + 1, 8) : NULL;
  if (!name || strnlen(name, record->name_bytes + 1) != record->name_bytes)
    return damaged(pack, "its index is malformed", error);
  if (!pack_name_is_safe(name))
    return fail(error, WEFT_BAD_FILE, NOWHERE,
                "the pack \"%s\" has an entry \"%.200s\", which is no path within it", pack->file.path, name);
  uint64_t count = record->bytes / pack->header.chunk_bytes + (record->bytes % pack->header.chunk_bytes > 0);
  pack_entry entry = {{name, record->bytes, 0}, take(reader, count, sizeof(pack_chunk))};
  if (!entry.chunks || !check_chunks(reader, &entry, count))
    return damaged(pack, "an entry's size does not match its chunks", error);
  pack_entry *added = LIST_ADD(&pack->arena, pack->entries);
  uint32_t number = added ? names_add(&pack->names, &pack->arena, name, pack->entries.count) : 0;
  if (!number)
    return fail_memory(error);
  *added = entry;
  return number == pack->entries.count ? WEFT_OK : damaged(pack, "two entries have one name", error);
}

static weft_status read_index(weft_pack *pack, const char *path, weft_error *error) {
  const pack_header *header = &pack->header;
  TRY(file_look_for_content(path, &(struct stat){0}, error));
  TRY(file_open(&pack->file, path, error));
  TRY(read_header(pack, error));
  char *index = ARENA_NEW(&pack->arena, char, header->index_bytes);
  if (!index)
    return fail_memory(error);
  TRY(file_read(&pack->file, header->index_offset, header->index_bytes, index, error));
  if (pack_checksum(header, index) != header->checksum)
    return damaged(pack, "its index fails its checksum", error);
  index_reader reader = {pack, index, header->index_bytes, header->index_offset - sizeof *header};
  while (reader.left)
    TRY(read_entry(&reader, error));
  return WEFT_OK;
}

weft_status weft_pack_open(const char *path, weft_pack **pack, weft_error *error) {
  weft_pack *made = calloc(1, sizeof *made);
  *pack = NULL;
  if (!made)
    return fail_memory(error);
  made->references = 1;
  weft_status status = read_index(made, path, error);
  if (status == WEFT_OK)
    *pack = made;
  else
    weft_pack_destroy(made);
  return status;
}

void weft_pack_destroy(weft_pack *pack) {
  if (!pack || --pack->references)
    return;
  file_close(&pack->file);
  arena_free(&pack->arena);
  free(pack);
}

const weft_pack_entry *weft_pack_entry_at(const weft_pack *pack, uint32_t index) {
  return index < pack->entries.count ? &pack->entries.items[index].about : NULL;
}
