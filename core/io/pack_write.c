/* Writing a pack. Chunks gather into rounds, which are compressed side by side and written in order. */
#include "base/hash.h"
#include "base/number.h"
#include "base/workers.h"
#include "io/pack.h"
#include "io/whole_file.h"

#include <stdlib.h>

enum { ROUND_CHUNKS = 128, ROUND_BYTES = 64 << 20 };

typedef struct written_entry {
  const char *name;
  uint64_t bytes;
  uint8_t *tail; /* what does not yet fill a chunk; NULL once the entry has ended */
  LIST(pack_chunk) chunks;
} written_entry;

typedef struct queued_chunk {
  uint32_t entry;
  size_t bytes, stored_bytes;
} queued_chunk;

struct weft_pack_writer {
  arena arena;
  whole_file file;
  pack_header header;
  const weft_codec *codec;
  workers *workers;
  LIST(written_entry) entries;
  name_map names;
  queued_chunk round[ROUND_CHUNKS];
  uint32_t queued, most_queued;
  uint8_t *room; /* for each queued chunk: as it is, then compressed */
  weft_error failure;
};

static uint8_t *room_of(const weft_pack_writer *writer, uint32_t index) {
  return writer->room + (size_t)2 * index * writer->header.chunk_bytes;
}

static void compress_chunk(void *context, uint32_t index) {
  weft_pack_writer *writer = context;
  const weft_codec *codec = writer->codec;
  queued_chunk *chunk = &writer->round[index];
  uint8_t *plain = room_of(writer, index);
  size_t made = codec->compress ? codec->compress(codec->context, plain, chunk->bytes,
                                                  plain + writer->header.chunk_bytes, chunk->bytes - 1)
                                : 0;
  chunk->stored_bytes = made && made < chunk->bytes ? made : chunk->bytes;
}

static weft_status write_round(weft_pack_writer *writer, weft_error *error) {
  workers_each(writer->workers, writer->queued, compress_chunk, writer);
  for (uint32_t i = 0; i < writer->queued; i++) {
    queued_chunk chunk = writer->round[i];
    const uint8_t *stored =
        room_of(writer, i) + (chunk.stored_bytes < chunk.bytes ? writer->header.chunk_bytes : 0);
    pack_chunk *added = LIST_ADD(&writer->arena, writer->entries.items[chunk.entry].chunks);
    if (!added)
      return fail_memory(error);
    *added = (pack_chunk){writer->header.index_offset, chunk.stored_bytes,
                          hash_bytes(0, stored, chunk.stored_bytes)};
    writer->header.index_offset += chunk.stored_bytes;
    if (!fwrite(stored, chunk.stored_bytes, 1, writer->file.stream))
      return whole_file_failed(&writer->file, error);
  }
  writer->queued = 0;
  return WEFT_OK;
}

static weft_status queue_tail(weft_pack_writer *writer, const written_entry *entry, size_t bytes,
                              weft_error *error) {
  memcpy(room_of(writer, writer->queued), entry->tail, bytes);
  writer->round[writer->queued++] = (queued_chunk){(uint32_t)(entry - writer->entries.items), bytes, 0};
  return writer->queued == writer->most_queued ? write_round(writer, error) : WEFT_OK;
}

static weft_status end_entry(weft_pack_writer *writer, written_entry *entry, weft_error *error) {
  size_t left = entry->bytes % writer->header.chunk_bytes;
  weft_status status = entry->tail && left ? queue_tail(writer, entry, left, error) : WEFT_OK;
  free(entry->tail);
  entry->tail = NULL;
  return status;
}

static weft_status find_entry(weft_pack_writer *writer, const char *name, written_entry **entry,
                              weft_error *error) {
  uint32_t number = names_find(&writer->names, name);
  if (number) {
    *entry = &writer->entries.items[number - 1];
    return (*entry)->tail ? WEFT_OK
                          : fail(error, WEFT_DUPLICATE_NAME, NOWHERE, "the pack has \"%s\" already", name);
  }
  if (!pack_name_is_safe(name))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "\"%.200s\" cannot name an entry; use a relative path with no empty, \".\" or \"..\" part",
                name);
  const char *copy = arena_text(&writer->arena, name);
  if (!copy || !(*entry = LIST_ADD(&writer->arena, writer->entries)))
    return fail_memory(error);
  **entry = (written_entry){.name = copy, .tail = malloc(writer->header.chunk_bytes)};
  return (*entry)->tail && names_add(&writer->names, &writer->arena, copy, writer->entries.count)
             ? WEFT_OK
             : fail_memory(error);
}

static weft_status append(weft_pack_writer *writer, const char *name, const uint8_t *data, size_t bytes,
                          bool more, weft_error *error) {
  written_entry *entry;
  TRY(find_entry(writer, name, &entry, error));
  for (size_t size = writer->header.chunk_bytes, done = 0; done < bytes;) {
    size_t held = entry->bytes % size, step = MIN(size - held, bytes - done);
    memcpy(entry->tail + held, data + done, step);
    done += step;
    entry->bytes += step;
    if (held + step == size)
      TRY(queue_tail(writer, entry, size, error));
  }
  return more ? WEFT_OK : end_entry(writer, entry, error);
}

weft_status weft_pack_writer_add(weft_pack_writer *writer, const char *name, const void *data, size_t bytes,
                                 bool more, weft_error *error) {
  if (!writer->failure.code)
    append(writer, name, data, bytes, more, &writer->failure);
  return writer->failure.code ? error_copy(error, &writer->failure) : WEFT_OK;
}

/* Returns its size. With no `index` it only measures. */
static uint64_t lay_index(const weft_pack_writer *writer, uint8_t *index) {
  uint64_t at = 0;
  for (uint32_t i = 0; i < writer->entries.count; i++) {
    const written_entry *entry = &writer->entries.items[i];
    pack_record record = {entry->bytes, strlen(entry->name)};
    size_t head = sizeof record + round_up(record.name_bytes + 1, 8),
           chunks = entry->chunks.count * sizeof(pack_chunk);
    if (index) {
      memcpy(index + at, &record, sizeof record);
      memcpy(index + at + sizeof record, entry->name, record.name_bytes);
    }
    if (index && chunks)
      memcpy(index + at + head, entry->chunks.items, chunks);
    at += head + chunks;
  }
  return at;
}

static weft_status write_index(weft_pack_writer *writer, weft_error *error) {
  pack_header *header = &writer->header;
  FILE *stream = writer->file.stream;
  for (uint32_t i = 0; i < writer->entries.count; i++)
    TRY(end_entry(writer, &writer->entries.items[i], error));
  TRY(write_round(writer, error));
  if ((header->index_bytes = lay_index(writer, NULL)) > PACK_MOST_INDEX)
    return fail(error, WEFT_LIMIT, NOWHERE,
                "the pack's index would pass 256 MiB; use larger chunks, or several packs");
  uint8_t *index = ARENA_NEW(&writer->arena, uint8_t, header->index_bytes);
  if (!index)
    return fail_memory(error);
  lay_index(writer, index);
  header->checksum = pack_checksum(header, index);
  fwrite(index, header->index_bytes, 1, stream);
  return fseek(stream, 0, SEEK_SET) || !fwrite(header, sizeof *header, 1, stream)
             ? whole_file_failed(&writer->file, error)
             : WEFT_OK;
}

weft_status weft_pack_writer_finish(weft_pack_writer *writer, weft_error *error) {
  if (writer->failure.code)
    return error_copy(error, &writer->failure);
  error_set(&writer->failure, WEFT_BAD_VALUE, NOWHERE, "the pack \"%s\" is finished already",
            writer->file.path);
  return whole_file_close(&writer->file, write_index(writer, error), error);
}

static weft_status start(weft_pack_writer *writer, const char *path, const weft_pack_desc *desc,
                         weft_error *error) {
  uint32_t size = desc->chunk_bytes ? desc->chunk_bytes : 64 << 10;
  if (!(writer->codec = codec_find(desc->codec ? desc->codec : "lz4")))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "there is no codec \"%s\"; use lz4, zstd, zlib, lzma or none",
                desc->codec);
  if (size < PACK_LEAST_CHUNK || size > PACK_MOST_CHUNK)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "a pack's chunks are from 1 KiB to 16 MiB, not %u bytes",
                size);
  writer->header = (pack_header){PACK_MAGIC, PACK_VERSION, size, .index_offset = sizeof(pack_header)};
  memcpy(writer->header.codec, writer->codec->name, sizeof writer->header.codec);
  writer->most_queued = MIN(ROUND_CHUNKS, ROUND_BYTES / size);
  writer->room = malloc((size_t)2 * writer->most_queued * size);
  writer->workers = workers_create(WEFT_LEVEL_NORMAL);
  if (!writer->room || !writer->workers)
    return fail_memory(error);
  TRY(whole_file_open(&writer->file, path, error));
  return fwrite(&writer->header, sizeof writer->header, 1, writer->file.stream)
             ? WEFT_OK
             : whole_file_failed(&writer->file, error);
}

weft_status weft_pack_writer_create(const char *path, const weft_pack_desc *desc, weft_pack_writer **writer,
                                    weft_error *error) {
  *writer = calloc(1, sizeof **writer);
  weft_status status =
      *writer ? start(*writer, path, desc ? desc : &(weft_pack_desc){0}, error) : fail_memory(error);
  if (status != WEFT_OK) {
    weft_pack_writer_destroy(*writer);
    *writer = NULL;
  }
  return status;
}

void weft_pack_writer_destroy(weft_pack_writer *writer) {
  if (!writer)
    return;
  whole_file_close(&writer->file, WEFT_IO, NULL);
  for (uint32_t i = 0; i < writer->entries.count; i++)
    free(writer->entries.items[i].tail);
  workers_destroy(writer->workers);
  free(writer->room);
  arena_free(&writer->arena);
  free(writer);
}
