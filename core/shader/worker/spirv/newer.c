#include "shader/worker/spirv/newer.h"

#include "base/number.h"

#include <string.h>

typedef struct newer_row {
  uint32_t op;
  uint32_t key; /* the mode or the decoration that makes it newer; 0 if the opcode does */
  newer_form form;
  uint32_t optional_ids; /* how many of its last ids it may leave out */
  SpvOp stand_in;        /* OpNop for none */
} newer_row;

#define VALUE(ids)                                                                                           \
  { .has_type = true, .has_result = true, .id_count = (ids) }
#define TARGETED                                                                                             \
  { .id_count = 1 }

static const newer_row ROWS[] = {
    {.op = OP_FMA, .form = VALUE(3), .stand_in = SpvOpUndef},
    {.op = OP_TYPE_MATRIX,
     .form = {.has_result = true, .id_count = 5},
     .stand_in = SpvOpTypeCooperativeMatrixNV},
    {.op = OP_MATRIX_LOAD, .form = VALUE(3), .optional_ids = 1, .stand_in = SpvOpUndef},
    {.op = OP_MATRIX_STORE, .form = {.id_count = 4}, .optional_ids = 1},
    {.op = OP_MATRIX_MULTIPLY_ADD, .form = VALUE(3), .stand_in = SpvOpCooperativeMatrixMulAddNV},
    {.op = OP_MATRIX_LENGTH, .form = VALUE(1), .stand_in = SpvOpCooperativeMatrixLengthNV},
    {.op = OP_CONSTANT_REPLICATE, .form = VALUE(1), .stand_in = SpvOpConstantNull},
    {.op = OP_SPEC_CONSTANT_REPLICATE, .form = VALUE(1), .stand_in = SpvOpConstantNull},
    {.op = OP_CONSTRUCT_REPLICATE, .form = VALUE(1), .stand_in = SpvOpUndef},
    {.op = OP_QUAD_ALL, .form = VALUE(1), .stand_in = SpvOpCopyObject},
    {.op = OP_QUAD_ANY, .form = VALUE(1), .stand_in = SpvOpCopyObject},
    {.op = SpvOpExecutionMode, .key = MODE_QUAD_DERIVATIVES, .form = TARGETED},
    {.op = SpvOpExecutionMode, .key = MODE_FULL_QUADS, .form = TARGETED},
    {.op = SpvOpExecutionMode, .key = MODE_MAXIMAL_RECONVERGENCE, .form = TARGETED},
    {.op = SpvOpExecutionModeId, .key = MODE_FAST_MATH_DEFAULT, .form = {.first_id = 2, .id_count = 2}},
    {.op = SpvOpDecorate, .key = SpvDecorationFPFastMathMode, .form = TARGETED},
};

/* Extensions that began as a vendor's, under which name the tools know them. */
static const char *const FORMER_NAMES[][2] = {
    {"SPV_KHR_cooperative_matrix", "SPV_NV_cooperative_matrix"},
    {"SPV_KHR_compute_shader_derivatives", "SPV_NV_compute_shader_derivatives"},
};

/* NVIDIA's matrices do not say what they are for, so two of the KHR's may have the same stand-in. */
static const char ALLOW_EQUAL_TYPES[] = "SPV_VALIDATOR_ignore_type_decl_unique";

static uint32_t words_before_operands(const newer_form *form) {
  return 1u + form->has_type + form->has_result;
}

static const newer_row *find_row(const uint32_t *at) {
  for (const newer_row *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++) {
    if (row->op != words_opcode(at))
      continue;
    uint32_t least =
        words_before_operands(&row->form) + row->form.first_id + row->form.id_count - row->optional_ids;
    if (words_length(at) >= least && (!row->key || (words_length(at) > 2 && at[2] == row->key)))
      return row;
  }
  return NULL;
}

static bool is_foreign_capability(const uint32_t *at) {
  return words_opcode(at) == SpvOpCapability && words_length(at) == 2 && at[1] != SpvCapabilityShader &&
         (at[1] == CAPABILITY_MATRIX || !spirv_capability_name(at[1]));
}

bool newer_form_of(const uint32_t *at, newer_form *form) {
  const newer_row *row = find_row(at);
  *form = row ? row->form : (newer_form){0};
  form->id_count = MIN(form->id_count, words_length(at) - words_before_operands(form) - form->first_id);
  return row || is_foreign_capability(at);
}

static void put(word_list *out, uint32_t op, const uint32_t *operands, uint32_t count) {
  *APPEND(*out) = (count + 1) << SpvWordCountShift | op;
  for (uint32_t i = 0; i < count; i++)
    *APPEND(*out) = operands[i];
}

static void put_extension(word_list *out, const char *name) {
  uint32_t count = (uint32_t)(strlen(name) / sizeof(uint32_t)) + 1;
  put(out, SpvOpExtension, memcpy(NEW(uint32_t, count), name, strlen(name) + 1), count);
}

static bool put_former_extension(word_list *out, const uint32_t *at) {
  for (size_t i = 0; words_opcode(at) == SpvOpExtension && i < COUNT_OF(FORMER_NAMES); i++) {
    size_t bytes = strlen(FORMER_NAMES[i][0]) + 1;
    if (bytes > (words_length(at) - 1) * sizeof *at || memcmp(at + 1, FORMER_NAMES[i][0], bytes) != 0)
      continue;
    put_extension(out, FORMER_NAMES[i][1]);
    put_extension(out, ALLOW_EQUAL_TYPES);
    return true;
  }
  return false;
}

/* The stand-in may name fewer ids than the instruction, so it cannot vouch for the others. */
static bool names_only_ids_in_bounds(const uint32_t *at, uint32_t bound) {
  newer_form form;
  newer_form_of(at, &form);
  const uint32_t *ids = at + words_before_operands(&form) + form.first_id;
  for (uint32_t i = 0; i < form.id_count; i++)
    if (!ids[i] || ids[i] >= bound)
      return false;
  return form.has_result || form.id_count == 0 || at[1] < bound;
}

static uint32_t stand_in_operands(const newer_row *row) {
  if (row->stand_in == SpvOpUndef || row->stand_in == SpvOpConstantNull)
    return 2;
  return words_before_operands(&row->form) - 1 + row->form.id_count - (row->op == OP_TYPE_MATRIX);
}

static void put_stand_in(word_list *out, const uint32_t *at, uint32_t bound, newer_reader reader) {
  const newer_row *row = find_row(at);
  bool is_matrix = words_opcode(at) == SpvOpTypeCooperativeMatrixNV || (row && row->op == OP_TYPE_MATRIX);
  if (is_matrix && reader == FOR_REFLECTION) {
    put(out, SpvOpTypeVector, (uint32_t[]){at[1], at[2], 2}, 3);
  } else if (row && names_only_ids_in_bounds(at, bound)) {
    if (row->stand_in != SpvOpNop)
      put(out, row->stand_in, at + 1, stand_in_operands(row));
  } else if (is_foreign_capability(at)) {
    if (at[1] == CAPABILITY_MATRIX)
      put(out, SpvOpCapability, &(uint32_t){SpvCapabilityCooperativeMatrixNV}, 1);
  } else if (!put_former_extension(out, at)) {
    put(out, words_opcode(at), at + 1, words_length(at) - 1);
  }
}

spirv_words newer_stand_in(spirv_words binary, newer_reader reader) {
  word_list out = {0};
  for (size_t i = 0; i < SPIRV_HEADER_WORDS; i++)
    *APPEND(out) = binary.words[i];
  FOR_EACH_IN_WORDS(at, binary)
    put_stand_in(&out, at, binary.words[SPIRV_BOUND_WORD], reader);
  return (spirv_words){out.items, out.count};
}
