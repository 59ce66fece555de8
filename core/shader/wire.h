/* What passes between the library and its compiler processes, which are built together. */
#ifndef WEFT_SHADER_WIRE_H
#define WEFT_SHADER_WIRE_H

#include "base/hash.h"
#include "shader/program.h"

/* A shader with all its inclusions may have 64 MiB, and the preprocessor adds to that. */
enum { WIRE_MAX_BYTES = 128 << 20 };

/* A job is a row of fields. A number is a uint32. Bytes are their count and then themselves, padded to a
 * multiple of 4. A text is bytes that end with a NUL, or none for NULL. A list is its count and then its
 * items. The first field is the kind:
 *
 *   COMPILE     a list of modules: stage, filter, GLSL, entry, source, SPIR-V, and
 *               a list of formats: name, format; a list of symbols: name, link name, imported.
 *               A source is a list of files: name, text, file, line; and if it has any,
 *               a list of defines, the language, the front end and its path.
 *   FUSE        a list of members: SPIR-V, its settings as bytes, its sources as bytes
 *   PREPROCESS  stage, a list of texts */
typedef enum wire_kind { WIRE_COMPILE, WIRE_FUSE, WIRE_PREPROCESS } wire_kind;

/* Followed by the job. The process ends with SIGPROF once that has taken `seconds` of CPU time. */
typedef struct wire_request {
  double seconds;
  uint64_t bytes;
} wire_request;

/* Followed by `bytes` bytes: a weft_error unless the status is WEFT_OK; else the preprocessed text with its
 * NUL, or a serialized program. A new process sends one reply of 0 bytes when it is ready for work.
 *
 * A serialized program is a `program` and then all that it points to, each pointer holding an offset from the
 * start, or 0 for NULL. */
typedef struct wire_reply {
  uint32_t status;
  uint32_t bytes;
} wire_reply;

/* The `hash` of a serialized program covers every byte after that field, up to the places of its needs. They
 * come last and are left out, so that a shader that only moves in its file is the same program. */
static inline uint64_t wire_hash(const program *serialized, size_t bytes) {
  size_t start = sizeof serialized->hash, places = (size_t)serialized->needs.place_count * sizeof(need_place);
  return places <= bytes - start ? hash_bytes(0, (const char *)serialized + start, bytes - start - places)
                                 : 0;
}

#endif
