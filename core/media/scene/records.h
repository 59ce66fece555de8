/* A reader's standard output, from which bindings/model.c builds a weft.Scene.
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
  /* These may come between any two others, and set nothing. Where there is a code, it is the key. */
  RECORD_PICTURE = 'p', /* the path of the next picture's file, which is then Weft's to remove */
  RECORD_SOURCE = '<',
  RECORD_WARNING = '?',
  RECORD_REFUSAL = '!',
  RECORD_END = '.',
} record_kind;

/* Lets a reader get further ahead of Weft, so that they take fewer turns. */
void widen_output(void);

void put_record(record_kind kind, const char *key, const void *value, size_t size);

/* A record in pieces, between which no other thread writes. */
void begin_record(record_kind kind, const char *key, size_t size);
void put_piece(const void *bytes, size_t size);
void put_lasting_piece(const void *bytes, size_t size); /* of memory that is never changed or freed */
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
