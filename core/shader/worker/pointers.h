/* Buffer addresses. The planner must see every buffer that a pass touches, so a pointer may come only from a
 * member of a uniform block, which a pass binds to a buffer. */
#ifndef WEFT_SHADER_WORKER_POINTERS_H
#define WEFT_SHADER_WORKER_POINTERS_H

#include "shader/worker/build.h"

/* Sets stage->pointers if the stage has any, and refuses those that come from anywhere else. */
weft_status follow_pointers(build *build, stage *stage);

/* What uniforms.c makes a leaf of: a pointer, or one dimension of an array of them. */
typedef struct pointer_type {
  uint32_t element; /* the id of the type of an array's elements; 0 for a pointer */
  uint32_t count, stride;
  program_pointer pointer;
} pointer_type;

/* False for a type that is neither. `path` leads to it from the block that is this variable. */
bool describe_pointer_type(const stage *stage, uint32_t type, uint32_t variable, member_path path,
                           pointer_type *described);

#endif
