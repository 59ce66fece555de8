#include "media/scene/assimp/fbx/records.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* No stream inflates to more than this many times its length. */
enum { MOST_INFLATION = 1032 };

const fbx_record *fbx_child(const fbx_record *record, const char *name) {
  FOR_EACH_RECORD(child, record)
    if (!strcmp(child->name, name))
      return child;
  return NULL;
}

const char *fbx_text_at(const fbx_record *record, uint32_t index) {
  return record && index < record->value_count && record->values[index].text ? record->values[index].text
                                                                             : "";
}

int64_t fbx_integer_at(const fbx_record *record, uint32_t index) {
  return record && index < record->value_count ? record->values[index].integer : 0;
}

const char *fbx_child_text(const fbx_record *record, const char *name) {
  return fbx_text_at(fbx_child(record, name), 0);
}

const char *fbx_skip_blanks(const char *text) {
  for (text += strspn(text, FBX_BLANKS); *text == ';'; text += strspn(text, FBX_BLANKS))
    text += strcspn(text, "\r\n");
  return text;
}

double fbx_number_from(const char *bytes, char type) {
  union {
    double d;
    float f;
    int64_t l;
    int32_t i;
    int16_t y;
    uint8_t b;
  } stored;
  memcpy(&stored, bytes, fbx_size_of(type));
  switch (type) {
  case 'd':
    return stored.d;
  case 'f':
    return stored.f;
  case 'l':
    return (double)stored.l;
  case 'i':
    return stored.i;
  case 'y':
    return stored.y;
  default:
    return stored.b;
  }
}

size_t fbx_size_of(char type) {
  return type == 'd' || type == 'l' ? 8 : type == 'f' || type == 'i' ? 4 : type == 'y' ? 2 : 1;
}

static fbx_numbers from_text(const fbx_array *array) {
  double *items =
      MODEL_NEW(double, array->length / 2 + 1 < array->count ? array->length / 2 + 1 : array->count);
  const char *at = array->bytes, *end = at + array->length;
  uint32_t count = 0;
  while (at < end && count < array->count) {
    char *after;
    items[count++] = strtod(at, &after);
    at = fbx_skip_blanks(after + strcspn(after, FBX_BLANKS ";}"));
  }
  return (fbx_numbers){items, count};
}

static fbx_numbers from_binary(const fbx_array *array, char type) {
  size_t size = fbx_size_of(type);
  uLongf wanted = array->count * size, length = wanted;
  if (wanted > array->length * (array->deflated ? MOST_INFLATION : 1))
    refuse("bad-file", "an array is shorter than it says");
  const char *bytes = array->bytes;
  if (array->deflated && wanted) {
    Bytef *inflated = MODEL_NEW(Bytef, wanted);
    if (uncompress(inflated, &length, (const Bytef *)bytes, array->length) != Z_OK || length != wanted)
      refuse("bad-file", "a compressed array is damaged");
    bytes = (const char *)inflated;
  }
  double *items = MODEL_NEW(double, array->count);
  for (size_t i = 0; i < array->count; i++)
    items[i] = fbx_number_from(bytes + i * size, type);
  return (fbx_numbers){items, array->count};
}

fbx_numbers fbx_child_numbers(const fbx_record *record, const char *name) {
  const fbx_record *child = fbx_child(record, name);
  if (!child || !child->array.type)
    return (fbx_numbers){0};
  return child->array.type == 't' ? from_text(&child->array) : from_binary(&child->array, child->array.type);
}

/* Text spells these words as integers, but before version 7.2 as floats. */
const uint32_t *fbx_child_words(const fbx_record *record, const char *name, uint32_t *count) {
  const fbx_record *child = fbx_child(record, name);
  const fbx_array *array = child ? &child->array : &(fbx_array){.type = 'i'};
  bool text = array->type == 't';
  bool floats = text && memchr(array->bytes, '.', array->length);
  fbx_numbers numbers = text ? from_text(array) : from_binary(array, 'i');
  uint32_t *words = MODEL_NEW(uint32_t, numbers.count);
  for (uint32_t i = 0; i < numbers.count; i++)
    if (floats)
      memcpy(&words[i], &(float){(float)numbers.items[i]}, sizeof *words);
    else
      words[i] = (uint32_t)fbx_whole(numbers.items[i]);
  *count = numbers.count;
  return words;
}

int64_t fbx_whole(double number) {
  return number > -9e18 && number < 9e18 ? (int64_t)number : 0;
}
