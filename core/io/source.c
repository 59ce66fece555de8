/* Reading any range of a file, or of a pack's entry. */
#include "base/hash.h"
#include "base/number.h"
#include "io/loader.h"
#include "io/whole_file.h"

#include <stdlib.h>

/* Small enough that an urgent read never waits long behind one. */
enum { FILE_PIECE = 256 << 10 };

static weft_status create(weft_source **source, weft_error *error) {
  if (!(*source = calloc(1, sizeof **source)))
    return fail_memory(error);
  (*source)->references = 1;
  return WEFT_OK;
}

weft_status weft_pack_source(weft_pack *pack, const char *entry, weft_source **source, weft_error *error) {
  uint32_t number = names_find(&pack->names, entry);
  const weft_codec *codec = codec_find(pack->header.codec);
  *source = NULL;
  if (!number)
    return fail(error, WEFT_MISSING_FILE, NOWHERE,
                "the pack \"%s\" has no entry \"%s\"; `weft pack list` shows them", pack->file.path, entry);
  if (!codec)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                "the pack \"%s\" needs the codec \"%.8s\", which its host registers", pack->file.path,
                pack->header.codec);
  TRY(create(source, error));
  pack->references++;
  (*source)->pack = pack;
  (*source)->entry = &pack->entries.items[number - 1];
  (*source)->codec = codec;
  return WEFT_OK;
}

weft_status weft_source_open(const char *path, const char *entry, weft_source **source, weft_error *error) {
  weft_pack *pack = NULL;
  *source = NULL;
  TRY(entry ? weft_pack_open(path, &pack, error) : create(source, error));
  weft_status status =
      entry ? weft_pack_source(pack, entry, source, error) : file_open(&(*source)->file, path, error);
  weft_pack_destroy(pack);
  if (status != WEFT_OK) {
    weft_source_destroy(*source);
    *source = NULL;
  }
  return status;
}

void weft_source_destroy(weft_source *source) {
  if (!source || --source->references)
    return;
  file_close(&source->file);
  weft_pack_destroy(source->pack);
  free(source);
}

uint64_t weft_source_bytes(const weft_source *source) {
  return source->pack ? source->entry->about.bytes : source->file.bytes;
}

weft_status source_check(const weft_source *source, uint64_t offset, uint64_t bytes, weft_error *error) {
  uint64_t size = weft_source_bytes(source);
  if (offset <= size && bytes <= size - offset)
    return WEFT_OK;
  return fail(error, WEFT_BAD_FILE, NOWHERE, "\"%s\" has %llu bytes, too few for %llu from offset %llu",
              source->pack ? source->entry->about.name : source->file.path, (unsigned long long)size,
              (unsigned long long)bytes, (unsigned long long)offset);
}

uint64_t source_piece(const weft_source *source, uint64_t offset) {
  uint64_t chunk = source->pack ? source->pack->header.chunk_bytes : 0;
  return chunk ? chunk - offset % chunk : FILE_PIECE;
}

static weft_status read_chunk(const weft_source *source, uint64_t number, uint8_t *room,
                              const uint8_t **plain, weft_error *error) {
  const weft_pack *pack = source->pack;
  const weft_codec *codec = source->codec;
  pack_chunk chunk = source->entry->chunks[number];
  size_t size = pack->header.chunk_bytes, bytes = MIN(size, source->entry->about.bytes - number * size);
  TRY(file_read(&pack->file, chunk.offset, chunk.stored_bytes, room, error));
  *plain = chunk.stored_bytes == bytes ? room : room + size;
  if (hash_bytes(0, room, chunk.stored_bytes) == chunk.checksum &&
      (*plain == room || (codec->decompress &&
                          codec->decompress(codec->context, room, chunk.stored_bytes, room + size, bytes))))
    return WEFT_OK;
  return fail(error, WEFT_BAD_FILE, NOWHERE,
              "the pack \"%s\" is damaged in chunk %llu of \"%s\"; copy or make it again", pack->file.path,
              (unsigned long long)number, source->entry->about.name);
}

weft_status source_read(const weft_source *source, uint64_t offset, size_t bytes, void *to, read_room *room,
                        weft_error *error) {
  if (!source->pack)
    return file_read(&source->file, offset, bytes, to, error);
  size_t size = source->pack->header.chunk_bytes;
  if (room->bytes < 2 * size) {
    free(room->data);
    room->data = malloc(2 * size);
    room->bytes = room->data ? 2 * size : 0;
  }
  if (!room->data)
    return fail_memory(error);
  const uint8_t *plain;
  TRY(read_chunk(source, offset / size, room->data, &plain, error));
  memcpy(to, plain + offset % size, bytes);
  return WEFT_OK;
}

static weft_status copy_out(const weft_source *source, whole_file *file, weft_error *error) {
  size_t size = source->pack->header.chunk_bytes;
  uint8_t *room = malloc(2 * size);
  weft_status status = room ? WEFT_OK : fail_memory(error);
  for (uint64_t at = 0; !status && at < source->entry->about.bytes; at += size) {
    const uint8_t *plain;
    status = read_chunk(source, at / size, room, &plain, error);
    if (!status && file->stream &&
        !fwrite(plain, MIN(size, source->entry->about.bytes - at), 1, file->stream))
      status = whole_file_failed(file, error);
  }
  free(room);
  return status;
}

weft_status weft_pack_extract(weft_pack *pack, const char *entry, const char *path, weft_error *error) {
  weft_source *source;
  whole_file file = {0};
  TRY(weft_pack_source(pack, entry, &source, error));
  weft_status status = path ? whole_file_open(&file, path, error) : WEFT_OK;
  if (status == WEFT_OK)
    status = whole_file_close(&file, copy_out(source, &file, error), error);
  weft_source_destroy(source);
  return status; /* NOLINT(clang-analyzer-unix.Malloc): it cannot count atomic references */
}
