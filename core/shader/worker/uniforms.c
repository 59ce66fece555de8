#include "shader/worker/build.h"

#include "base/number.h"
#include "shader/worker/pointers.h"

#include <string.h>

enum { MAX_LEAVES = 16384, MAX_BLOCK_BYTES = 1 << 20, BLOCK_ALIGNMENT = 16 };

/* The flattening of one top-level member of a block. */
typedef struct flattening {
  build *build;
  const stage *stage;
  const char *member;
  uint32_t block;    /* the id of its variable */
  const usage *used; /* of the block */
  member_path path;  /* to what is being flattened */
  bool narrows;      /* each member of this struct counts as used or not by itself */
  uniform_list *leaves;
} flattening;

static weft_status flatten_member(const flattening *f, spvc_type parent, unsigned index, const char *name,
                                  uint32_t base);

static const char *marked_name(const stage *stage, spvc_type parent, unsigned index) {
  return spvc_compiler_get_member_name(stage->reflection, spvc_type_get_base_type_id(parent), index);
}

static const char *member_name(const stage *stage, spvc_type parent, unsigned index) {
  const char *name = marked_name(stage, parent, index), *mark = strchr(name, TRANSPOSED_MARK);
  return mark ? TEXT("%.*s", (int)(mark - name), name) : name;
}

static program_uniform transposed(program_uniform matrix) {
  program_uniform turned = matrix;
  turned.rows = matrix.columns;
  turned.columns = matrix.rows;
  turned.row_stride = matrix.column_stride;
  turned.column_stride = matrix.row_stride;
  return turned;
}

static uint32_t member_decoration(const stage *stage, spvc_type parent, unsigned index, SpvDecoration which) {
  return spvc_compiler_get_member_decoration(stage->reflection, spvc_type_get_base_type_id(parent), index,
                                             which);
}

static weft_status add_leaf(const flattening *f, program_uniform leaf) {
  if (!leaf.scalar_bytes)
    return fail_at(f->build, f->stage, f->member, WEFT_UNSUPPORTED,
                   "Weft cannot bind \"%s\", which is not made of floats, integers or booleans", leaf.name);
  if (f->leaves->count >= MAX_LEAVES)
    return fail_at(f->build, f->stage, f->member, WEFT_LIMIT,
                   "\"%s\" makes more than %d uniforms; put it in a buffer block", f->member, MAX_LEAVES);
  *APPEND(*f->leaves) = leaf;
  return WEFT_OK;
}

/* Slang stores an array, or a matrix as an array of vectors, in a struct with that one member. */
static bool is_wrapper(const stage *stage, spvc_type type, const char *kind) {
  const char *name = spvc_compiler_get_name(stage->reflection, spvc_type_get_base_type_id(type));
  return spvc_type_get_num_member_types(type) == 1 && strncmp(name, kind, strlen(kind)) == 0;
}

/* The vectors are its rows, unless its name says otherwise. */
static void unwrap_matrix(const stage *stage, spvc_type wrapper, program_uniform *leaf) {
  spvc_type_id vectors_id = spvc_type_get_member_type(wrapper, 0);
  spvc_type vectors = spvc_compiler_get_type_handle(stage->reflection, vectors_id);
  leaf->row_stride = leaf->scalar_bytes = scalar_bytes(vectors, &leaf->scalar);
  leaf->rows = spvc_type_get_vector_size(vectors);
  leaf->columns = spvc_type_get_array_dimension(vectors, 0);
  leaf->column_stride = spvc_compiler_get_decoration(stage->reflection, vectors_id, SpvDecorationArrayStride);
  if (!strstr(spvc_compiler_get_name(stage->reflection, spvc_type_get_base_type_id(wrapper)), "_ColMajor"))
    *leaf = transposed(*leaf);
}

static bool is_wrapped_matrix(const stage *stage, spvc_type type) {
  if (!is_wrapper(stage, type, "_MatrixStorage_"))
    return false;
  spvc_type vectors = spvc_compiler_get_type_handle(stage->reflection, spvc_type_get_member_type(type, 0));
  return spvc_type_get_num_array_dimensions(vectors) == 1 &&
         spvc_type_array_dimension_is_literal(vectors, 0) && spvc_type_get_columns(vectors) == 1;
}

static weft_status flatten_struct(const flattening *f, spvc_type type, program_uniform at) {
  if (is_wrapper(f->stage, type, "_Array_"))
    return flatten_member(f, type, 0, at.name, at.offset);
  bool narrows = f->narrows && f->path.depth == 1;
  for (unsigned i = 0; i < spvc_type_get_num_member_types(type); i++) {
    flattening inner = *f;
    if (narrows)
      inner.path.members[inner.path.depth++] = i;
    TRY(flatten_member(&inner, type, i, TEXT("%s.%s", at.name, member_name(f->stage, type, i)), at.offset));
  }
  return WEFT_OK;
}

/* 0 if it has none. One that is a specialization constant has its default, for which the block was laid out.
 */
static uint32_t array_length(const stage *stage, spvc_type type, unsigned dimension) {
  uint32_t length = spvc_type_get_array_dimension(type, dimension);
  if (spvc_type_array_dimension_is_literal(type, dimension))
    return length;
  if (!spvc_compiler_has_decoration(stage->reflection, length, SpvDecorationSpecId))
    return 0;
  return spvc_constant_get_scalar_u32(spvc_compiler_get_constant_handle(stage->reflection, length), 0, 0);
}

static void cap_constant(const flattening *f, spvc_type type, unsigned dimension) {
  if (spvc_type_array_dimension_is_literal(type, dimension))
    return;
  uint32_t constant = spvc_type_get_array_dimension(type, dimension);
  uint32_t id = spvc_compiler_get_decoration(f->stage->reflection, constant, SpvDecorationSpecId);
  for (program_constant *each = f->build->constants.items; each != END(f->build->constants); each++)
    if (each->id == id)
      each->most = array_length(f->stage, type, dimension);
}

/* Peels `dimensions` array dimensions, the outermost of which has a stride of at.element_stride. */
static weft_status flatten_array(const flattening *f, spvc_type type, unsigned dimensions,
                                 program_uniform at) {
  bool is_struct = spvc_type_get_basetype(type) == SPVC_BASETYPE_STRUCT && !is_wrapped_matrix(f->stage, type);
  if (dimensions == 0)
    return is_struct ? flatten_struct(f, type, at) : add_leaf(f, at);
  uint32_t count = array_length(f->stage, type, dimensions - 1);
  cap_constant(f, type, dimensions - 1);
  if (dimensions == 1 && !is_struct) {
    at.elements = count;
    return add_leaf(f, at);
  }
  program_uniform element = at;
  element.element_stride /= dimensions > 1 ? array_length(f->stage, type, dimensions - 2) : 1;
  for (uint32_t i = 0; i < count; i++, element.offset += at.element_stride) {
    element.name = TEXT("%s[%u]", at.name, i);
    TRY(flatten_array(f, type, dimensions - 1, element));
  }
  return WEFT_OK;
}

/* Each pointer of an array is a leaf, since each takes a buffer. */
static weft_status flatten_pointers(const flattening *f, const pointer_type *type, const char *name,
                                    uint32_t offset) {
  pointer_type element;
  if (!type->element)
    return add_leaf(f, (program_uniform){.name = name,
                                         .scalar = SCALAR_UINT,
                                         .scalar_bytes = 4,
                                         .rows = 2,
                                         .columns = 1,
                                         .elements = 1,
                                         .offset = offset,
                                         .row_stride = 4,
                                         .active = type->pointer.stages,
                                         .pointer = type->pointer});
  describe_pointer_type(f->stage, type->element, f->block, f->path, &element);
  for (uint32_t i = 0; i < type->count; i++)
    TRY(flatten_pointers(f, &element, TEXT("%s[%u]", name, i), offset + i * type->stride));
  return WEFT_OK;
}

static weft_status flatten_member(const flattening *f, spvc_type parent, unsigned index, const char *name,
                                  uint32_t base) {
  spvc_compiler reflection = f->stage->reflection;
  spvc_type_id type_id = spvc_type_get_member_type(parent, index);
  uint32_t offset = base + member_decoration(f->stage, parent, index, SpvDecorationOffset);
  pointer_type pointers;
  if (describe_pointer_type(f->stage, type_id, f->block, f->path, &pointers))
    return flatten_pointers(f, &pointers, name, offset);
  spvc_type type = spvc_compiler_get_type_handle(reflection, type_id);
  unsigned dimensions = spvc_type_get_num_array_dimensions(type);
  for (unsigned i = 0; i < dimensions; i++)
    if (!array_length(f->stage, type, i))
      return fail_at(f->build, f->stage, f->member, WEFT_UNSUPPORTED,
                     "Weft cannot bind \"%s\", which is an array without a fixed size; give it one", name);
  unsigned matrix_stride = 0;
  if (spvc_type_get_columns(type) > 1)
    spvc_compiler_type_struct_member_matrix_stride(reflection, parent, index, &matrix_stride);
  bool row_major = matrix_stride && member_decoration(f->stage, parent, index, SpvDecorationRowMajor);
  scalar_type scalar;
  uint32_t bytes = scalar_bytes(type, &scalar);
  program_uniform leaf = {
      .name = name,
      .scalar = scalar,
      .scalar_bytes = bytes,
      .rows = spvc_type_get_vector_size(type),
      .columns = spvc_type_get_columns(type),
      .elements = 1,
      .offset = offset,
      .row_stride = row_major ? matrix_stride : bytes,
      .column_stride = row_major ? bytes : matrix_stride,
      .element_stride = spvc_compiler_get_decoration(reflection, type_id, SpvDecorationArrayStride),
      .active = usage_reaches(f->used, f->path),
  };
  if (is_wrapped_matrix(f->stage, type))
    unwrap_matrix(f->stage, type, &leaf);
  else if (strchr(marked_name(f->stage, parent, index), TRANSPOSED_MARK))
    leaf = transposed(leaf);
  return flatten_array(f, type, dimensions, leaf);
}

static bool belongs_to(const program_uniform *leaf, const char *member) {
  size_t length = strlen(member);
  return strncmp(leaf->name, member, length) == 0 && strchr(".[", leaf->name[length]);
}

static bool same_leaf(const program_uniform *a, const program_uniform *b, uint32_t shift) {
  return strcmp(a->name, b->name) == 0 && a->scalar == b->scalar && a->scalar_bytes == b->scalar_bytes &&
         a->rows == b->rows && a->columns == b->columns && a->elements == b->elements &&
         a->offset == b->offset + shift && a->row_stride == b->row_stride &&
         a->column_stride == b->column_stride && a->element_stride == b->element_stride &&
         a->pointer.is_pointer == b->pointer.is_pointer;
}

static void merge_uses(program_uniform *leaf, const program_uniform *other) {
  leaf->active |= other->active;
  leaf->pointer.reads |= other->pointer.reads;
  leaf->pointer.writes |= other->pointer.writes;
  leaf->pointer.stages |= other->pointer.stages;
  leaf->pointer.bytes = MAX(leaf->pointer.bytes, other->pointer.bytes);
}

/* The leaves from `first` on are one member's, and `known` is where another stage listed the same member.
 * Folds them into those, if they agree once moved by `shift`. */
static bool fold(uniform_list *leaves, uint32_t known, uint32_t first, uint32_t shift) {
  for (uint32_t i = first; i < leaves->count; i++, known++) {
    if (known == first || !same_leaf(&leaves->items[known], &leaves->items[i], shift))
      return false;
    merge_uses(&leaves->items[known], &leaves->items[i]);
  }
  leaves->count = first;
  return true;
}

/* A later stage's loose uniform moves to where the earlier stage has it, or else to the block's end. */
static weft_status add_member(const flattening *f, variable *block, unsigned index, program_slot *slot) {
  uniform_list *leaves = f->leaves;
  uint32_t first = leaves->count, known = 0;
  TRY(flatten_member(f, block->type, index, f->member, 0));
  while (known < slot->uniform_count && !belongs_to(&leaves->items[known], f->member))
    known++;
  uint32_t offset = member_decoration(f->stage, block->type, index, SpvDecorationOffset), shift = 0;
  if (block->offsets) {
    bool shared = known < slot->uniform_count;
    shift =
        (shared ? leaves->items[known].offset : (uint32_t)round_up(slot->bytes, BLOCK_ALIGNMENT)) - offset;
    block->offsets[index] = offset + shift;
  }
  if (known < slot->uniform_count && !fold(leaves, known, first, shift))
    return fail_at(f->build, f->stage, f->member, WEFT_SHADER,
                   "\"%s\" has another type or place in an earlier stage; make them agree, or rename one",
                   f->member);
  for (uint32_t i = first; i < leaves->count; i++)
    leaves->items[i].offset += shift;

  size_t bytes = 0;
  spvc_compiler_get_declared_struct_member_size(f->stage->reflection, block->type, index, &bytes);
  bytes += offset + shift;
  if (bytes > MAX_BLOCK_BYTES)
    return fail_at(f->build, f->stage, f->member, WEFT_LIMIT,
                   "\"%s\" is too large for a uniform; put it in a buffer block", f->member);
  slot->bytes = MAX(slot->bytes, (uint32_t)bytes);
  return WEFT_OK;
}

static bool wraps_one_struct(const stage *stage, const variable *block) {
  if (spvc_type_get_num_member_types(block->type) != 1)
    return false;
  spvc_type only =
      spvc_compiler_get_type_handle(stage->reflection, spvc_type_get_member_type(block->type, 0));
  return !spvc_type_get_num_array_dimensions(only) && !is_wrapper(stage, only, "_Array_");
}

weft_status add_uniforms(build *build, const stage *stage, variable *block, program_slot *slot) {
  uniform_list leaves = {0};
  for (uint32_t i = 0; i < slot->uniform_count; i++)
    *APPEND(leaves) = slot->uniforms[i];
  unsigned count = spvc_type_get_num_member_types(block->type);
  if (!block->block_name && slot->uniform_count)
    block->offsets = NEW(uint32_t, count);
  for (unsigned i = 0; i < count; i++) {
    flattening f = {.build = build,
                    .stage = stage,
                    .member = member_name(stage, block->type, i),
                    .block = block->id,
                    .used = &stage->usages[block->id],
                    .path = {.depth = 1, .members = {i}},
                    .narrows = stage->ready && wraps_one_struct(stage, block),
                    .leaves = &leaves};
    TRY(add_member(&f, block, i, slot));
  }
  slot->uniforms = leaves.items;
  slot->uniform_count = leaves.count;
  return WEFT_OK;
}

bool has_same_uniforms(build *build, const stage *stage, variable *block, const program_slot *slot) {
  program_slot alone = {0};
  bool same =
      add_uniforms(build, stage, block, &alone) == WEFT_OK && alone.uniform_count == slot->uniform_count;
  for (uint32_t i = 0; same && i < alone.uniform_count; i++)
    same = same_leaf(&alone.uniforms[i], &slot->uniforms[i], 0);
  return same;
}
