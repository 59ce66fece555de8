/* The parts of SPIR-V that are newer than the oldest SPIRV-Tools and SPIRV-Cross that Weft builds with. Those
 * tools get a copy with stand-ins, and the driver gets the real words. Any other new instruction is refused,
 * so nothing reaches a driver unread. */
#ifndef WEFT_SHADER_WORKER_SPIRV_NEWER_H
#define WEFT_SHADER_WORKER_SPIRV_NEWER_H

#include "shader/worker/spirv/module.h"

/* From the SPIR-V registry. */
enum {
  OP_FMA = 4427,
  OP_TYPE_MATRIX = 4456, /* this and the next four are of SPV_KHR_cooperative_matrix */
  OP_MATRIX_LOAD,
  OP_MATRIX_STORE,
  OP_MATRIX_MULTIPLY_ADD,
  OP_MATRIX_LENGTH,
  OP_CONSTANT_REPLICATE,
  OP_SPEC_CONSTANT_REPLICATE,
  OP_CONSTRUCT_REPLICATE,
  OP_QUAD_ALL = 5110,
  OP_QUAD_ANY,

  MODE_QUAD_DERIVATIVES = 5088,
  MODE_FULL_QUADS,
  MODE_MAXIMAL_RECONVERGENCE = 6023,
  MODE_FAST_MATH_DEFAULT = 6028,

  CAPABILITY_QUAD_CONTROL = 5087,
  CAPABILITY_MATRIX = 6022,
  CAPABILITY_REPLICATE = 6024,
  CAPABILITY_FLOAT_CONTROLS_2 = 6029,
  CAPABILITY_FMA,
};

/* The words of an instruction after its first. */
typedef struct newer_form {
  bool has_type, has_result;
  uint32_t first_id, id_count; /* among the operands that follow those; the rest are literals */
} newer_form;

/* Whether the instruction is a newer one, and if so its form. */
bool newer_form_of(const uint32_t *instruction, newer_form *form);

typedef enum newer_reader { FOR_VALIDATION, FOR_REFLECTION } newer_reader;

/* A module with the same ids that an older tool can read. A newer instruction that is damaged stays as it is,
 * for the tool to refuse. */
spirv_words newer_stand_in(spirv_words binary, newer_reader reader);

#endif
