#include "media/scene/assimp/fbx/records.h"

#include <stdlib.h>
#include <string.h>

typedef struct cursor {
  const char *start, *at;
  LIST(fbx_value) values; /* of the record that is being read */
} cursor;

static _Noreturn void refuse_at(const cursor *from, const char *problem) {
  unsigned line = 1;
  for (const char *at = from->start; at < from->at; at++)
    line += *at == '\n';
  refuse("bad-file", "line %u %s", line, problem);
}

static char peek(cursor *from) {
  from->at = fbx_skip_blanks(from->at);
  return *from->at;
}

static size_t word_length(const cursor *from) {
  return strcspn(from->at, FBX_BLANKS ":;{}\"");
}

static bool at_name(const cursor *from) {
  const char *after = from->at + word_length(from);
  return after[strspn(after, " \t")] == ':';
}

static fbx_value take_quoted(cursor *from) {
  const char *end = strchr(from->at + 1, '"');
  if (!end)
    refuse_at(from, "has a text with no end");
  char *text = MODEL_NEW(char, (size_t)(end - from->at));
  size_t length = 0;
  for (const char *at = from->at + 1; at < end; length++) {
    bool quote = *at == '&' && !strncmp(at, "&quot;", 6);
    text[length] = (char)(quote ? '"' : *at);
    at += quote ? 6 : 1;
  }
  from->at = end + 1;
  return (fbx_value){.text = text, .length = length};
}

/* A bare letter stands for its code, which is what a binary file has. */
static fbx_value take_word(cursor *from) {
  char *after_number, *after_integer;
  double number = strtod(from->at, &after_number);
  int64_t integer = strtoll(from->at, &after_integer, 10);
  if (after_number == from->at)
    integer = (unsigned char)*from->at;
  else if (after_integer != after_number)
    integer = fbx_whole(number);
  from->at += word_length(from);
  return (fbx_value){.number = number, .integer = integer};
}

/* As in: *3 { a: 1,2,3 } */
static fbx_array take_array(cursor *from) {
  const char *end = strchr(from->at, '}');
  if (!end)
    refuse_at(from, "has an array with no end");
  const char *colon = memchr(from->at, ':', (size_t)(end - from->at)), *first = colon ? colon + 1 : end;
  first = fbx_skip_blanks(first);
  first = first < end ? first : end;
  uint32_t count = (uint32_t)strtoul(from->at + 1, NULL, 10);
  from->at = end + 1;
  return (fbx_array){.bytes = first, .length = (size_t)(end - first), .count = count, .type = 't'};
}

static void take_values(cursor *from, fbx_record *record) {
  from->values.count = 0;
  for (char next = peek(from); next && next != '{' && next != '}' && !at_name(from); next = peek(from))
    if (next == '*')
      record->array = take_array(from);
    else
      *MODEL_ADD(from->values) = next == '"' ? take_quoted(from) : take_word(from);
  record->values = MODEL_NEW(fbx_value, from->values.count);
  for (; record->value_count < from->values.count; record->value_count++)
    record->values[record->value_count] = from->values.items[record->value_count];
}

static fbx_record *take_records(cursor *from, int depth) {
  fbx_record *first = NULL, **last = &first;
  while (peek(from) && *from->at != '}') {
    if (!at_name(from) || depth > FBX_MOST_DEPTH)
      refuse_at(from, "is not a record of an FBX file");
    fbx_record *record = *last = MODEL_NEW(fbx_record, 1);
    size_t length = word_length(from);
    record->name = memcpy(MODEL_NEW(char, length + 1), from->at, length);
    from->at = strchr(from->at, ':') + 1;
    take_values(from, record);
    if (peek(from) == '{') {
      from->at++;
      record->children = take_records(from, depth + 1);
      if (!*from->at++)
        refuse("bad-file", "it is cut short");
    }
    last = &record->next;
  }
  return first;
}

const fbx_record *fbx_parse_text(file_bytes file) {
  fbx_record *root = MODEL_NEW(fbx_record, 1);
  root->children = take_records(&(cursor){.start = file.bytes, .at = file.bytes}, 0);
  return root;
}
