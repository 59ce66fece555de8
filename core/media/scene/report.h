/* What a reader says besides the model. Any thread may call these. */
#ifndef WEFT_MEDIA_SCENE_REPORT_H
#define WEFT_MEDIA_SCENE_REPORT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MOST_BYTES (UINT64_C(4) << 30)

/* Ends the program. The code is "bad-file", "missing-file", "limit", "unsupported" or "io". The reason speaks
 * of the model as "it". */
void refuse(const char *code, const char *format, ...) __attribute__((noreturn, format(printf, 2, 3)));

/* The refusal for a model that needs over MOST_BYTES. */
void refuse_memory(void) __attribute__((noreturn));

/* Those for one with over MOST_TRIANGLES, and over MOST_PARTS. */
void refuse_triangles(void) __attribute__((noreturn));
void refuse_parts(void) __attribute__((noreturn));

/* Names something that is dropped, in words that can follow the model's name and a colon. The same words are
 * said only once. */
void warn_of(const char *code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Comes before opening any file but the model's own, so that a change to that file reloads the model. */
void note_source(const char *path);

#ifdef __cplusplus
}
#endif

#endif
