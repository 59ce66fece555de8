/* Gathering a file's metadata, and looking things up in it. */
#ifndef WEFT_BASE_ATTRIBUTES_H
#define WEFT_BASE_ATTRIBUTES_H

#include "weft/metadata.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A reader drops what would go past these. */
enum { MOST_ATTRIBUTES = 1024, MOST_ATTRIBUTE_BYTES = 1 << 20, MOST_BINARY_BYTES = 16 << 20 };

/* Empty, for weft_metadata_destroy to free; NULL if memory ran out. */
weft_metadata *metadata_create(void);

/* The same, with copies of what `from` has. That may be NULL. */
weft_metadata *metadata_copy(const weft_metadata *from);

/* Each copies its arguments into what metadata_create has made, in place of any attribute of that name. With
 * a NULL `metadata` they do nothing, so a reader need not ask whether its caller wants any. */
void metadata_set_text(weft_metadata *metadata, const char *name, const char *text);
void metadata_set_bytes(weft_metadata *metadata, const char *name, const void *data, size_t bytes);
void metadata_set_numbers(weft_metadata *metadata, const char *name, const double *numbers, uint32_t count);
void metadata_set_number(weft_metadata *metadata, const char *name, double number);

struct arena;

/* A copy of an attribute's text, or of its bytes; NULL if it has numbers. */
const char *attribute_copy_text(struct arena *arena, const weft_attribute *given);

/* Whether memory ran out in any of those. */
bool metadata_has_failed(const weft_metadata *metadata);

/* These take any metadata, or NULL. They give NULL unless it has such an attribute. */
const weft_attribute *metadata_find(const weft_metadata *metadata, const char *name);
const char *metadata_text(const weft_metadata *metadata, const char *name);
const void *metadata_bytes(const weft_metadata *metadata, const char *name, size_t *bytes);
const double *metadata_numbers(const weft_metadata *metadata, const char *name, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
