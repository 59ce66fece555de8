/* A reader's standard output, from which scripts/weft/media/model_records.lua builds a weft.Scene.
 *
 * A record is its kind, the length of its key (a byte each), the length of its value (8 bytes), the key and
 * the value. It sets that key of the table that is open, or with an empty key adds to its list. */
#ifndef WEFT_MEDIA_SCENE_RECORDS_H
#define WEFT_MEDIA_SCENE_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum record_kind {
  RECORD_OPEN = '{',
  RECORD_CLOSE = '}',
  RECORD_BYTES = 's',
  RECORD_BOOLEAN = 'b',
  RECORD_INTEGER = 'i',
  RECORD_INTEGERS = 'I',
  RECORD_FLOAT = 'f',
  RECORD_FLOATS = 'F',
  RECORD_PICTURE = 'p', /* the bytes of the next of the `pictures` */
  /* These may come between any two others, and set nothing. Where there is a code, it is the key. */
  RECORD_SOURCE = '<',
  RECORD_WARNING = '?',
  RECORD_REFUSAL = '!',
  RECORD_END = '.',
} record_kind;

void put_record(record_kind kind, const char *key, const void *value, size_t size);

/* A record in pieces, between which no other thread writes. */
void begin_record(record_kind kind, const char *key, size_t size);
void put_piece(const void *bytes, size_t size);
void end_record(void);

void open_table(const char *key);
void close_table(void);

void put_boolean(const char *key, bool value);
void put_integer(const char *key, uint32_t value);
void put_float(const char *key, float value);

/* These write nothing for NULL. */
void put_text(const char *key, const char *text);
void put_floats(const char *key, const float *values, size_t count);

#endif
