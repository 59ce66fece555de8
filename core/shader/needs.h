/* What a program needs of a device, as worker/needs/ has read it from the SPIR-V. */
#ifndef WEFT_SHADER_NEEDS_H
#define WEFT_SHADER_NEEDS_H

#include "shader/feature.h"
#include "shader/stage.h"
#include "shader/terms.h"

/* The numbers of a cooperative matrix, as Vulkan counts them. */
typedef enum matrix_component {
  COMPONENT_FLOAT16,
  COMPONENT_FLOAT32,
  COMPONENT_FLOAT64,
  COMPONENT_INT8, /* and then 16, 32 and 64 bits */
  COMPONENT_UINT8 = COMPONENT_INT8 + 4,
  COMPONENT_COUNT = COMPONENT_UINT8 + 4,
} matrix_component;

const char *matrix_component_name(matrix_component component);

/* In result = a * b + c. */
typedef enum matrix_role { ROLE_A, ROLE_B, ROLE_C, ROLE_RESULT, ROLE_COUNT } matrix_role;

typedef struct program_matrix {
  uint32_t rows, columns; /* terms */
  matrix_component component;
  uint32_t roles; /* bits 1 << role: it must suit one of these */
} program_matrix;

/* Matrices that one of a device's shapes must suit together: the four of a product, or one type. */
typedef struct matrix_group {
  program_matrix matrices[ROLE_COUNT];
  uint32_t count;
  uint32_t nv, saturates; /* booleans, but with no padding for the hash to see */
} matrix_group;

/* What a place is of: a feature, or one of these. */
enum { NEED_SHARED_MEMORY = FEATURE_COUNT, NEED_WORKGROUP, NEED_MATRICES };

/* The line of a shader's text that asks for something. */
typedef struct need_place {
  uint32_t need;
  int line;
  char file[sizeof((weft_error *)0)->file];
} need_place;

typedef struct program_needs {
  feature_set features;
  const term *terms; /* the first is the number 0 */
  const matrix_group *matrix_groups;
  const need_place *places;
  uint32_t term_count, matrix_group_count, place_count;
  uint32_t shared_bytes[STAGE_COUNT]; /* terms */
} program_needs;

/* False if no line of the shader is known to ask for it. */
bool needs_find_place(const program_needs *needs, uint32_t need, weft_origin *origin);

#endif
