/* Reading what a stage needs of a device from its final SPIR-V. */
#ifndef WEFT_SHADER_WORKER_NEEDS_NEEDS_H
#define WEFT_SHADER_WORKER_NEEDS_NEEDS_H

#include "shader/worker/build.h"
#include "shader/worker/spirv/newer.h"

typedef struct survey {
  build *build;
  const stage *stage;
  const module *module;
  uint32_t *terms; /* by id: the term of a constant, or of a type's size; from 1 */
  bool unreadable; /* some size is worked out in a way that no term can say */
} survey;

static inline instruction *operand_of(const survey *self, const instruction *user, uint32_t index) {
  return module_find(self->module, user->operands[index]);
}

static inline instruction *type_of(const survey *self, const instruction *value) {
  return module_find(self->module, value->type);
}

/* ---- places.c ---- */

/* Where GLSL asks for a need: the first line that has one of its usual words, and `name` too unless that is
 * NULL. NOWHERE if there is none. */
weft_origin need_origin(const stage *stage, uint32_t need, const char *name);

/* Notes that line, and the need itself if it is a feature. */
void note_need(const survey *self, uint32_t need, const char *name);

/* ---- declared.c ---- */

/* Capabilities and extensions, once refuse_unknown_needs has passed them. */
void survey_declared(const survey *self);

/* ---- operations.c ---- */

/* What no capability tells. */
void survey_operations(const survey *self);

/* ---- sizes.c ---- */

/* The term for an integer constant. */
uint32_t constant_term(survey *self, const instruction *constant);

/* The stage's workgroup and shared memory. */
weft_status survey_sizes(survey *self);

/* ---- matrices.c ---- */

weft_status survey_matrices(survey *self);

#endif
