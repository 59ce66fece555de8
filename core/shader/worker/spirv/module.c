/* Making and finding instructions. */
#include "shader/worker/spirv/module.h"

#include "base/hash.h"

#include <inttypes.h>

module *module_create(void) {
  module *made = NEW(module, 1);
  module_reserve_id(made); /* 0 is no id */
  return made;
}

uint32_t module_reserve_id(module *module) {
  *APPEND(module->ids) = NULL;
  return module->ids.count - 1;
}

void instruction_become(instruction *changed, SpvOp op, operand_list operands) {
  changed->op = op;
  changed->count = operands.count;
  changed->operands = NEW(uint32_t, operands.count);
  changed->is_id = NEW(bool, operands.count);
  for (uint32_t i = 0; i < operands.count; i++) {
    changed->operands[i] = operands.words[i];
    changed->is_id[i] = i >= 32 || !(operands.literals >> i & 1);
  }
}

instruction *instruction_create(SpvOp op, uint32_t type, operand_list operands) {
  instruction *made = NEW(instruction, 1);
  made->type = type;
  instruction_become(made, op, operands);
  return made;
}

instruction *instruction_copy(const instruction *original) {
  instruction *copy = NEW(instruction, 1);
  copy->op = original->op;
  copy->type = original->type;
  copy->id = original->id;
  copy->count = original->count;
  copy->operands = COPY(original->operands, original->count);
  copy->is_id = original->is_id;
  FOR_EACH_INSTRUCTION(note, original->notes)
    *APPEND(copy->notes) = instruction_copy(note);
  return copy;
}

uint32_t module_define(module *module, instruction_list *list, instruction *added, uint32_t id) {
  added->id = id;
  if (id)
    module->ids.items[id] = added;
  *APPEND(*list) = added;
  return id;
}

uint32_t module_emit(module *module, instruction_list *list, SpvOp op, uint32_t type, operand_list operands) {
  return module_define(module, list, instruction_create(op, type, operands),
                       type ? module_reserve_id(module) : 0);
}

static uint64_t hash_content(uint64_t hash, const instruction *hashed) {
  hash = HASH(hash, hashed->op, hashed->type);
  hash = hash_bytes(hash, hashed->operands, hashed->count * sizeof(uint32_t));
  FOR_EACH_INSTRUCTION(note, hashed->notes)
    hash = hash_content(hash, note);
  return hash;
}

static const char *content_key(const instruction *keyed) {
  return TEXT("%016" PRIx64, hash_content(0, keyed));
}

uint32_t module_share(module *module, instruction *wanted) {
  for (; module->shared_count < module->globals.count; module->shared_count++) {
    const instruction *global = module->globals.items[module->shared_count];
    if (global->id && global->op != SpvOpVariable &&
        !names_add(&module->shared, &job_memory, content_key(global), global->id))
      abort();
  }
  uint32_t id = names_find(&module->shared, content_key(wanted));
  return id ? id : module_define(module, &module->globals, wanted, module_reserve_id(module));
}

uint32_t module_type(module *module, SpvOp op, operand_list operands) {
  return module_share(module, instruction_create(op, 0, operands));
}

uint32_t module_uint_type(module *module) {
  return module_type(module, SpvOpTypeInt, LITERALS(32, 0));
}

uint32_t module_uint(module *module, uint32_t value) {
  return module_share(module, instruction_create(SpvOpConstant, module_uint_type(module), LITERALS(value)));
}

uint32_t module_pointer_type(module *module, SpvStorageClass storage, uint32_t pointee) {
  return module_type(module, SpvOpTypePointer, MIXED(1, storage, pointee));
}

instruction *module_add_variable(module *module, SpvStorageClass storage, uint32_t pointee) {
  uint32_t pointer = module_pointer_type(module, storage, pointee);
  return module_find(module,
                     module_emit(module, &module->globals, SpvOpVariable, pointer, LITERALS(storage)));
}

uint32_t module_add_setting(module *module, uint32_t number, uint32_t value) {
  uint32_t id =
      module_emit(module, &module->globals, SpvOpSpecConstant, module_uint_type(module), LITERALS(value));
  instruction_decorate(module_find(module, id), LITERALS(SpvDecorationSpecId, number));
  return id;
}

static instruction *capability_of(SpvCapability capability) {
  return instruction_create(SpvOpCapability, 0, LITERALS(capability));
}

static instruction *extension_of(const char *name) {
  instruction *extension = instruction_create(SpvOpExtension, 0, NO_OPERANDS);
  note_set_text(extension, name);
  return extension;
}

static bool is_required(const module *module, const instruction *wanted) {
  FOR_EACH_INSTRUCTION(each, module->requirements)
    if (hash_content(0, each) == hash_content(0, wanted))
      return true;
  return false;
}

static void require(module *module, instruction *wanted) {
  if (!is_required(module, wanted))
    *APPEND(module->requirements) = wanted;
}

static void release(module *module, const instruction *unwanted) {
  instruction_list kept = {0};
  FOR_EACH_INSTRUCTION(each, module->requirements)
    if (hash_content(0, each) != hash_content(0, unwanted))
      *APPEND(kept) = each;
  module->requirements = kept;
}

bool module_requires(const module *module, SpvCapability capability) {
  return is_required(module, capability_of(capability));
}

void module_require(module *module, SpvCapability capability) {
  require(module, capability_of(capability));
}

void module_require_extension(module *module, const char *name) {
  require(module, extension_of(name));
}

void module_release(module *module, SpvCapability capability) {
  release(module, capability_of(capability));
}

void module_release_extension(module *module, const char *name) {
  release(module, extension_of(name));
}

instruction *module_pointee(const module *module, const instruction *pointer) {
  return module_find(module, module_find(module, pointer->type)->operands[1]);
}

instruction *module_element(const module *module, instruction *type) {
  while (type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray)
    type = module_find(module, type->operands[0]);
  return type;
}

instruction *module_resource_type(const module *module, const instruction *variable) {
  return module_element(module, module_pointee(module, variable));
}

bool module_constant(const module *module, uint32_t id, uint32_t *bits) {
  const instruction *found = module_find(module, id);
  if (found->op != SpvOpConstant || module_find(module, found->type)->operands[0] != 32)
    return false;
  *bits = found->operands[0];
  return true;
}

static instruction *mapped_copy(const instruction *original, const uint32_t *ids) {
  instruction *copy = instruction_copy(original);
  if (ids[copy->type])
    copy->type = ids[copy->type];
  for (uint32_t i = 0; i < copy->count; i++)
    if (copy->is_id[i] && ids[copy->operands[i]])
      copy->operands[i] = ids[copy->operands[i]];
  return copy;
}

instruction *function_copy(module *to, const instruction *original, uint32_t id, uint32_t *ids) {
  /* A branch names a label that comes later, so all the results get their ids first. */
  FOR_EACH_INSTRUCTION(each, original->body)
    if (each->id)
      ids[each->id] = module_reserve_id(to);
  instruction *copy = mapped_copy(original, ids);
  FOR_EACH_INSTRUCTION(each, original->body)
    module_define(to, &copy->body, mapped_copy(each, ids), ids[each->id]);
  module_define(to, &to->functions, copy, id);
  return copy;
}

void module_edit_code(module *module,
                      void (*edit)(struct module *module, instruction_list *code, instruction *each)) {
  FOR_EACH_INSTRUCTION(function, module->functions) {
    instruction_list code = {0};
    FOR_EACH_INSTRUCTION(each, function->body) {
      edit(module, &code, each);
      *APPEND(code) = each;
    }
    function->body = code;
  }
}

typedef enum visit_state { UNSEEN, OPEN, DONE } visit_state;

static const instruction *visit(const module *module, const instruction *function, uint8_t *states) {
  if (states[function->id] != UNSEEN)
    return states[function->id] == OPEN ? function : NULL;
  states[function->id] = OPEN;
  FOR_EACH_INSTRUCTION(each, function->body) {
    const instruction *recursive =
        each->op == SpvOpFunctionCall ? visit(module, module_find(module, each->operands[0]), states) : NULL;
    if (recursive)
      return recursive;
  }
  states[function->id] = DONE;
  return NULL;
}

const instruction *module_prune(module *module) {
  uint8_t *states = NEW(uint8_t, module->ids.count);
  const instruction *recursive = visit(module, module->main, states);
  instruction_list reached = {0};
  FOR_EACH_INSTRUCTION(function, module->functions)
    if (states[function->id] != UNSEEN && module_find(module, function->id) == function)
      *APPEND(reached) = function;
  module->functions = reached;
  return recursive;
}
