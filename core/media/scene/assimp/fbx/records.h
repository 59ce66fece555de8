/* An FBX file as a tree of records, each with a name, some values and children. Both spellings of the format,
 * text and binary, give the same tree. Arrays stay in the file's bytes until they are asked for. */
#ifndef WEFT_MEDIA_SCENE_FBX_RECORDS_H
#define WEFT_MEDIA_SCENE_FBX_RECORDS_H

#include "media/scene/assimp/files.h"
#include "media/scene/model.h"
#include "media/scene/report.h"

enum { FBX_MOST_DEPTH = 64 };

typedef struct fbx_value {
  const char *text; /* NULL for a number */
  size_t length;
  double number;
  int64_t integer; /* exact, as an object's id must be */
} fbx_value;

typedef struct fbx_array {
  const char *bytes;
  size_t length;
  uint32_t count;
  char type; /* 'd', 'f', 'l', 'i' or 'b', as binary files name them; 't' for text */
  bool deflated;
} fbx_array;

typedef struct fbx_record {
  const char *name;
  fbx_value *values;
  uint32_t value_count;
  fbx_array array;
  struct fbx_record *children, *next;
} fbx_record;

typedef struct fbx_numbers {
  const double *items;
  uint32_t count;
} fbx_numbers;

/* Each returns the root, which refers to the file's bytes, and refuses a file that is cut short. */
const fbx_record *fbx_parse_text(file_bytes file);
const fbx_record *fbx_parse_binary(file_bytes file);

/* These all take NULL for a record that is not there, and then give NULL, "", 0 or no numbers. */
const fbx_record *fbx_child(const fbx_record *record, const char *name);
const char *fbx_text_at(const fbx_record *record, uint32_t index);
int64_t fbx_integer_at(const fbx_record *record, uint32_t index);
const char *fbx_child_text(const fbx_record *record, const char *name);
fbx_numbers fbx_child_numbers(const fbx_record *record, const char *name);

/* An array of 32-bit words, some of which are floats and some not. */
const uint32_t *fbx_child_words(const fbx_record *record, const char *name, uint32_t *count);

/* A number as an integer, or 0 if none can hold it. */
int64_t fbx_whole(double number);

/* Commas and comments count as blanks. */
#define FBX_BLANKS " \t\r\n\f,"
const char *fbx_skip_blanks(const char *text);

/* A binary file's number, by the letter of its type in lower case. */
size_t fbx_size_of(char type);
double fbx_number_from(const char *bytes, char type);

#define FOR_EACH_RECORD(child, record)                                                                       \
  for (const fbx_record *(child) = (record) ? (record)->children : NULL; (child); (child) = (child)->next)

#endif
