#include "media/scene/records.h"

#include <stdio.h>
#include <string.h>

void put_piece(const void *bytes, size_t size) {
  if (size)
    fwrite(bytes, size, 1, stdout);
}

void begin_record(record_kind kind, const char *key, size_t size) {
  uint8_t head[10] = {kind, (uint8_t)strlen(key)};
  memcpy(head + 2, &(uint64_t){size}, sizeof(uint64_t));
  flockfile(stdout);
  put_piece(head, sizeof head);
  put_piece(key, head[1]);
}

void end_record(void) {
  funlockfile(stdout);
}

void put_record(record_kind kind, const char *key, const void *value, size_t size) {
  begin_record(kind, key, size);
  put_piece(value, size);
  end_record();
}

void open_table(const char *key) {
  put_record(RECORD_OPEN, key, NULL, 0);
}

void close_table(void) {
  put_record(RECORD_CLOSE, "", NULL, 0);
}

void put_boolean(const char *key, bool value) {
  put_record(RECORD_BOOLEAN, key, &(uint8_t){value}, 1);
}

void put_integer(const char *key, uint32_t value) {
  put_record(RECORD_INTEGER, key, &value, sizeof value);
}

void put_float(const char *key, float value) {
  put_record(RECORD_FLOAT, key, &value, sizeof value);
}

void put_text(const char *key, const char *text) {
  if (text)
    put_record(RECORD_BYTES, key, text, strlen(text));
}

void put_floats(const char *key, const float *values, size_t count) {
  if (values)
    put_record(RECORD_FLOATS, key, values, count * sizeof *values);
}
