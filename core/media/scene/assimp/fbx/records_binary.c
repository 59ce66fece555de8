#include "media/scene/assimp/fbx/records.h"

#include <ctype.h>
#include <string.h>

/* From version 7.5, a record's lengths have 64 bits. */
enum { MAGIC_BYTES = 23, FIRST_WIDE_VERSION = 7500 };

typedef struct cursor {
  file_bytes file;
  size_t at, length_bytes;
} cursor;

static const char *take(cursor *from, uint64_t bytes) {
  if (bytes > from->file.length - from->at)
    refuse("bad-file", "it is cut short");
  from->at += bytes;
  return from->file.bytes + from->at - bytes;
}

static uint64_t take_unsigned(cursor *from, size_t bytes) {
  uint64_t number = 0;
  memcpy(&number, take(from, bytes), bytes);
  return number;
}

static const char *take_text(cursor *from, size_t length) {
  const char *bytes = take(from, length);
  return memcpy(MODEL_NEW(char, length + 1), bytes, length);
}

static void take_array(cursor *from, char type, fbx_array *array) {
  array->type = type;
  array->count = (uint32_t)take_unsigned(from, 4);
  array->deflated = take_unsigned(from, 4) == 1;
  array->length = take_unsigned(from, 4);
  array->bytes = take(from, array->length);
}

static void take_value(cursor *from, fbx_record *record, fbx_value *value) {
  char type = *take(from, 1);
  if (type == 'S' || type == 'R') {
    value->length = take_unsigned(from, 4);
    value->text = take_text(from, value->length);
  } else if (type && strchr("dflibc", type)) {
    take_array(from, type, &record->array);
  } else if (type == 'L') {
    value->integer = (int64_t)take_unsigned(from, 8);
    value->number = (double)value->integer;
  } else if (type && strchr("DFIYCBZ", type)) {
    type = (char)tolower(type);
    value->number = fbx_number_from(take(from, fbx_size_of(type)), type);
    value->integer = fbx_whole(value->number);
  } else {
    refuse("bad-file", "a value at byte %zu has no known type", from->at);
  }
}

/* A list ends with a record of zeros. */
static fbx_record *take_records(cursor *from, uint64_t list_end, int depth) {
  fbx_record *first = NULL, **last = &first;
  while (from->at < list_end) {
    uint64_t end = take_unsigned(from, from->length_bytes);
    if (!end)
      break;
    uint64_t values = take_unsigned(from, from->length_bytes);
    take(from, from->length_bytes);
    if (end > list_end || end < from->at || values > end - from->at || depth > FBX_MOST_DEPTH)
      refuse("bad-file", "the record at byte %zu is cut short or damaged", from->at);
    fbx_record *record = *last = MODEL_NEW(fbx_record, 1);
    record->name = take_text(from, take_unsigned(from, 1));
    record->values = MODEL_NEW(fbx_value, values);
    while (record->value_count < values)
      take_value(from, record, &record->values[record->value_count++]);
    record->children = take_records(from, end, depth + 1);
    from->at = end;
    last = &record->next;
  }
  return first;
}

const fbx_record *fbx_parse_binary(file_bytes file) {
  cursor from = {.file = file};
  if (take(&from, MAGIC_BYTES)[MAGIC_BYTES - 1] == 1)
    refuse("unsupported", "it is a big-endian FBX file");
  from.length_bytes = take_unsigned(&from, 4) < FIRST_WIDE_VERSION ? 4 : 8;
  fbx_record *root = MODEL_NEW(fbx_record, 1);
  root->children = take_records(&from, file.length, 0);
  return root;
}
