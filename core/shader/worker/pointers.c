/* Each value gets the set of members that it may have come from, whatever the order of the statements. The
 * sets pass through arithmetic too, so an address with an offset added still belongs to its buffer. */
#include "shader/worker/pointers.h"

#include "base/number.h"
#include "shader/worker/needs/needs.h"

/* A set has a bit for each source. Later ones share the bits, which only makes more of them count as used. */
typedef uint64_t source_set;

typedef struct source {
  uint32_t variable;
  member_path path;
} source;

typedef struct pointer_flow {
  const module *module;
  bool *has_pointer;    /* by the id of a type */
  source_set *of;       /* by id: of a value, of all that a variable holds, or of what a function returns */
  LIST(source) sources; /* the parts of uniform blocks that are loaded */
  source_set read, written;
  bool casts;   /* some pointer is made from another type, which may drop a `readonly` */
  bool changed; /* in this round */
} pointer_flow;

static bool is_address_type(const instruction *type) {
  return type->op == SpvOpTypePointer && type->operands[0] == SpvStorageClassPhysicalStorageBuffer;
}

static bool is_address(const pointer_flow *self, uint32_t id) {
  uint32_t type = module_find(self->module, id)->type;
  return type && is_address_type(module_find(self->module, type));
}

static void find_types(pointer_flow *self) {
  FOR_EACH_INSTRUCTION(type, self->module->globals) {
    bool is_array = type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray;
    if (type->op == SpvOpTypeForwardPointer)
      self->has_pointer[type->operands[0]] = true;
    self->has_pointer[type->id] |= is_address_type(type);
    for (uint32_t i = 0; i < (type->op == SpvOpTypeStruct ? type->count : is_array); i++)
      self->has_pointer[type->id] |= self->has_pointer[type->operands[i]];
  }
}

static bool is_step(const instruction *pointer) {
  return instruction_is_access_chain(pointer) || pointer->op == SpvOpCopyObject;
}

/* The variable, or the parameter, that an ordinary pointer leads into. */
static const instruction *root_of(const pointer_flow *self, uint32_t id) {
  const instruction *pointer = module_find(self->module, id);
  return is_step(pointer) ? root_of(self, pointer->operands[0]) : pointer;
}

/* Adds the members that it picks to `path`. False once it has gone further than a path can say. */
static bool trace_path(const pointer_flow *self, uint32_t id, member_path *path) {
  const instruction *pointer = module_find(self->module, id);
  if (!is_step(pointer))
    return true;
  bool exact = trace_path(self, pointer->operands[0], path);
  for (uint32_t i = 1; exact && i < pointer->count; i++) {
    exact = path->depth < PATH_DEPTH &&
            module_constant(self->module, pointer->operands[i], &path->members[path->depth]);
    path->depth += exact;
  }
  return exact;
}

static bool is_filled_by_weft(const pointer_flow *self, const instruction *root) {
  return root->op == SpvOpVariable && root->operands[0] == SpvStorageClassUniform &&
         instruction_decoration(module_pointee(self->module, root), SpvDecorationBlock);
}

static bool is_own_memory(const pointer_flow *self, uint32_t pointer) {
  uint32_t storage = module_find(self->module, module_find(self->module, pointer)->type)->operands[0];
  return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
         storage == SpvStorageClassWorkgroup;
}

static source_set bit_of(uint32_t source) {
  return (source_set)1 << source % (8 * sizeof(source_set));
}

static source_set source_of(pointer_flow *self, uint32_t pointer) {
  source wanted = {.variable = root_of(self, pointer)->id};
  trace_path(self, pointer, &wanted.path);
  for (uint32_t i = 0; i < self->sources.count; i++) {
    source known = self->sources.items[i];
    if (known.variable == wanted.variable && known.path.depth == wanted.path.depth &&
        paths_overlap(known.path, wanted.path))
      return bit_of(i);
  }
  *APPEND(self->sources) = wanted;
  return bit_of(self->sources.count - 1);
}

static void widen(pointer_flow *self, uint32_t id, source_set more) {
  self->changed |= (more & ~self->of[id]) != 0;
  self->of[id] |= more;
}

/* Each of these two notes an access through a pointer. The first gives the sources of a `type` read there. */

static source_set read_through(pointer_flow *self, uint32_t pointer, uint32_t type) {
  if (is_address(self, pointer))
    self->read |= self->of[pointer];
  if (is_own_memory(self, pointer))
    return self->of[root_of(self, pointer)->id];
  return self->has_pointer[type] && is_filled_by_weft(self, root_of(self, pointer)) ? source_of(self, pointer)
                                                                                    : 0;
}

static void write_through(pointer_flow *self, uint32_t pointer, source_set value) {
  if (is_address(self, pointer))
    self->written |= self->of[pointer];
  if (is_own_memory(self, pointer))
    widen(self, root_of(self, pointer)->id, value);
}

/* What a callee stores through a parameter comes back. */
static void follow_call(pointer_flow *self, const instruction *call) {
  const instruction *callee = module_find(self->module, call->operands[0]);
  for (uint32_t i = 1; i < call->count; i++) {
    const instruction *parameter = callee->body.items[i - 1],
                      *type = module_find(self->module, parameter->type);
    widen(self, parameter->id, self->of[call->operands[i]]);
    if (type->op == SpvOpTypePointer && !is_address_type(type))
      write_through(self, call->operands[i], self->of[parameter->id]);
  }
  widen(self, call->id, self->of[callee->id]);
}

static bool is_matrix_load(SpvOp op) {
  return op == SpvOpCooperativeMatrixLoadNV || op == (SpvOp)OP_MATRIX_LOAD;
}

/* Such as modf, which stores through its last operand. */
static bool may_touch_operands(const instruction *user) {
  return op_is_atomic(user->op) || user->op == SpvOpExtInst;
}

static void follow_other(pointer_flow *self, const instruction *each) {
  self->casts |= (each->op == SpvOpBitcast || each->op == SpvOpConvertUToPtr) && is_address(self, each->id);
  for (uint32_t i = 0; i < each->count; i++) {
    source_set from = each->is_id[i] ? self->of[each->operands[i]] : 0;
    if (from && may_touch_operands(each) && is_address(self, each->operands[i])) {
      self->read |= from;
      self->written |= each->op == SpvOpAtomicLoad ? 0 : from;
    } else if (each->id) {
      widen(self, each->id, from);
    }
  }
}

static void follow(pointer_flow *self, const instruction *function, const instruction *each) {
  const uint32_t *operands = each->operands;
  if (each->op == SpvOpLoad || is_matrix_load(each->op))
    widen(self, each->id, read_through(self, operands[0], each->type));
  else if (each->op == SpvOpStore || each->op == SpvOpCooperativeMatrixStoreNV ||
           each->op == (SpvOp)OP_MATRIX_STORE)
    write_through(self, operands[0], self->of[operands[1]]);
  else if (each->op == SpvOpCopyMemory)
    write_through(self, operands[0],
                  read_through(self, operands[1],
                               module_pointee(self->module, module_find(self->module, operands[1]))->id));
  else if (each->op == SpvOpFunctionCall)
    follow_call(self, each);
  else if (each->op == SpvOpReturnValue)
    widen(self, function->id, self->of[operands[0]]);
  else
    follow_other(self, each);
}

/* How an instruction gets a pointer that the planner cannot see, as part of a sentence; NULL if it does not.
 */
static const char *misdeed(const pointer_flow *self, const instruction *each) {
  if ((each->op == SpvOpConvertUToPtr || each->op == SpvOpBitcast) && is_address(self, each->id) &&
      !self->of[each->id])
    return "makes a pointer from a number";
  if (each->op != SpvOpLoad && each->op != SpvOpCopyMemory)
    return NULL;
  uint32_t from = each->operands[each->op == SpvOpCopyMemory];
  bool has_pointer = self->has_pointer[module_pointee(self->module, module_find(self->module, from))->id];
  if (has_pointer && !is_own_memory(self, from) && !is_filled_by_weft(self, root_of(self, from)))
    return "loads a pointer from a buffer or an input";
  bool is_unset = has_pointer && is_own_memory(self, from) && !self->of[root_of(self, from)->id];
  return is_unset ? "uses a pointer that it never sets" : NULL;
}

static weft_status refuse_unseen(build *build, const stage *stage, const pointer_flow *self) {
  FOR_EACH_INSTRUCTION(function, self->module->functions)
    FOR_EACH_INSTRUCTION(each, function->body) {
      const char *what = misdeed(self, each);
      if (what)
        return fail(
            &build->error, WEFT_UNSUPPORTED, need_origin(stage, FEATURE_BUFFER_ADDRESS, NULL),
            "the %s shader %s, so Weft cannot tell which buffer it touches; make the pointer a uniform or "
            "a push constant, and bind a buffer to that",
            stage_name(stage), what);
    }
  return WEFT_OK;
}

static bool declares_addresses(const stage *stage) {
  FOR_EACH_IN_WORDS(at, stage_words(stage))
    if (words_opcode(at) == SpvOpCapability && at[1] == SpvCapabilityPhysicalStorageBufferAddresses)
      return true;
  return false;
}

weft_status follow_pointers(build *build, stage *stage) {
  module *module;
  if (!declares_addresses(stage))
    return WEFT_OK;
  TRY(stage_read(build, stage, &module));
  module_prune(module);
  pointer_flow *self = NEW(pointer_flow, 1);
  *self = (pointer_flow){.module = module,
                         .has_pointer = NEW(bool, module->ids.count),
                         .of = NEW(source_set, module->ids.count),
                         .changed = true};
  find_types(self);
  while (self->changed) {
    self->changed = false;
    FOR_EACH_INSTRUCTION(function, module->functions)
      FOR_EACH_INSTRUCTION(each, function->body)
        follow(self, function, each);
  }
  stage->pointers = self;
  return refuse_unseen(build, stage, self);
}

static bool is_readonly(const instruction *block) {
  uint32_t count = 0;
  FOR_EACH_INSTRUCTION(note, block->notes)
    count += note->op == SpvOpMemberDecorate && note->operands[1] == SpvDecorationNonWritable;
  return block->op == SpvOpTypeStruct && count >= block->count;
}

static program_pointer describe_pointer(const stage *stage, const instruction *pointee, source_set sources) {
  const pointer_flow *self = stage->pointers;
  size_t bytes = 0;
  if (pointee->op == SpvOpTypeStruct)
    spvc_compiler_get_declared_struct_size(
        stage->reflection, spvc_compiler_get_type_handle(stage->reflection, pointee->id), &bytes);
  return (program_pointer){.is_pointer = true,
                           .reads = sources & self->read,
                           .writes = sources & self->written && (self->casts || !is_readonly(pointee)),
                           .stages = sources ? 1u << stage->which : 0,
                           .bytes = (uint32_t)MIN(bytes, UINT32_MAX)};
}

bool describe_pointer_type(const stage *stage, uint32_t type_id, uint32_t variable, member_path path,
                           pointer_type *described) {
  const pointer_flow *self = stage->pointers;
  instruction *type = self ? module_find(self->module, type_id) : NULL;
  if (!type || !is_address_type(module_element(self->module, type)))
    return false;
  *described = (pointer_type){0};
  if (!is_address_type(type)) {
    described->element = type->operands[0];
    described->stride = spvc_compiler_get_decoration(stage->reflection, type_id, SpvDecorationArrayStride);
    return type->op == SpvOpTypeArray && module_constant(self->module, type->operands[1], &described->count);
  }
  source_set sources = 0;
  for (uint32_t i = 0; i < self->sources.count; i++)
    if (self->sources.items[i].variable == variable && paths_overlap(self->sources.items[i].path, path))
      sources |= bit_of(i);
  described->pointer = describe_pointer(stage, module_find(self->module, type->operands[1]), sources);
  return true;
}
