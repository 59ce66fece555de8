/* Joins a chain of filters. Each keeps its code as it is; only the store of a result, and each fetch of it,
 * become a variable. */
#include "shader/worker/filter/filter.h"

#include "shader/worker/spirv/link.h"

#include <string.h>

/* Above those of the workgroup's shape, which keep their numbers. */
enum { FIRST_CONSTANT = 2000 };

typedef struct fuser {
  linker linker;
  uint32_t next_constant;
  LIST(weft_symbol) symbols; /* of the member in hand */
} fuser;

static void freeze_settings(const chain_member *member) {
  FOR_EACH_INSTRUCTION(global, member->module->globals) {
    const instruction *number = instruction_decoration(global, SpvDecorationSpecId);
    for (uint32_t i = 0; number && i < member->setting_count; i++) {
      if (member->settings[i].id == number->operands[1]) {
        instruction_become(global, SpvOpConstant, LITERALS(member->settings[i].bits));
        global->notes.count = 0;
      }
    }
  }
}

/* The variable that holds what the member at `index` has made. */
static uint32_t add_result(fuser *self, module *module, uint32_t index, bool imported) {
  uint32_t bits = module_type(module, SpvOpTypeVector, MIXED(2, module_uint_type(module), 4));
  instruction *variable = module_add_variable(module, SpvStorageClassPrivate, bits);
  const char *name = TEXT("result %u", index);
  instruction_set_name(variable, name);
  *APPEND(self->symbols) = (weft_symbol){.name = name, .link_name = name, .imported = imported};
  return variable->id;
}

static bool is_named(const instruction *named, const char *name) {
  return !strcmp(instruction_name(named), name);
}

/* Mends an instruction that needs the image so that it uses `result`; false if it has to go. */
static bool mend(const module *module, instruction *each, const bool *gone, uint32_t result) {
  if (each->op == SpvOpImageWrite) {
    /* What is stored is a cast of a call that rounds the marked bits. Its readers will do that. */
    const instruction *call = module_find(module, module_find(module, each->operands[2])->operands[0]);
    instruction_become(each, SpvOpStore, IDS(result, call->operands[1]));
  } else if (each->op == SpvOpSelect && !gone[each->operands[1]]) {
    instruction_become(each, SpvOpCopyObject, IDS(each->operands[1]));
  } else if (is_named(each, FILTER_RECEIVED)) {
    instruction_become(each, SpvOpLoad, IDS(result));
  } else {
    return false;
  }
  return true;
}

/* Removes an image and all that is computed from it, up to the places that reads.c and handover.c prepared.
 * The variable is then unused, and is dropped with any others that are. */
static void replace_image(module *module, const instruction *image, uint32_t result) {
  bool *gone = NEW(bool, module->ids.count);
  gone[image->id] = true;
  FOR_EACH_INSTRUCTION(function, module->functions) {
    instruction_list code = {0};
    FOR_EACH_INSTRUCTION(each, function->body) {
      bool needs_image = false;
      for (uint32_t i = 0; i < each->count; i++)
        needs_image |= each->is_id[i] && gone[each->operands[i]];
      if (needs_image && !mend(module, each, gone, result))
        gone[each->id] = true;
      else
        *APPEND(code) = each;
    }
    function->body = code;
  }
}

static const instruction *find_binding(const module *module, uint32_t binding) {
  FOR_EACH_INSTRUCTION(global, module->globals) {
    const instruction *number = instruction_decoration(global, SpvDecorationBinding);
    if (number && number->operands[1] == binding)
      return global;
  }
  abort();
}

static bool loads_common_input(const module *module, const instruction *load) {
  if (load->op != SpvOpLoad)
    return false;
  uint32_t storage = module_find(module, module_find(module, load->operands[0])->type)->operands[0];
  return storage == SpvStorageClassInput || storage == SpvStorageClassPushConstant;
}

/* `load` has yet to be appended. It becomes an exclusive or of its value with a zero, and keeps its id. */
static void disguise(module *module, instruction_list *code, instruction *load, uint32_t salt) {
  uint32_t value = module_define(module, code, instruction_copy(load), module_reserve_id(module));
  uint32_t uint_type = module_uint_type(module), width = filter_emit_width(module, code);
  uint32_t zero =
      module_emit(module, code, SpvOpBitwiseAnd, uint_type, IDS(width, module_uint(module, salt)));
  const instruction *type = module_find(module, load->type);
  if (type->op == SpvOpTypeVector) {
    uint32_t vector = module_type(module, SpvOpTypeVector, MIXED(2, uint_type, type->operands[1]));
    operand_list zeros = IDS(zero, zero, zero, zero);
    zeros.count = type->operands[1];
    zero = module_emit(module, code, SpvOpCompositeConstruct, vector, zeros);
  }
  instruction_become(load, SpvOpBitwiseXor, IDS(value, zero));
}

/* All the members see the same thread and the same size. If the driver knew, it would work out once what two
 * of them make from those, and round that otherwise than it does in either alone. The fused main tests the
 * bounds for all but the first, which is left as it is. */
static void isolate(module *module, uint32_t index) {
  const instruction *inside = instruction_named(module->functions, FILTER_INSIDE);
  uint32_t yes = module_share(module, instruction_create(SpvOpConstantTrue, inside->type, NO_OPERANDS));
  uint32_t salt = PROGRAM_SALT(index, 0);
  FOR_EACH_INSTRUCTION(function, module->functions) {
    instruction_list code = {0};
    FOR_EACH_INSTRUCTION(each, function->body) {
      if (each->op == SpvOpFunctionCall && each->operands[0] == inside->id)
        instruction_become(each, SpvOpCopyObject, IDS(yes));
      else if (loads_common_input(module, each))
        disguise(module, &code, each, salt);
      *APPEND(code) = each;
    }
    function->body = code;
  }
}

static void add_prefix(instruction *named, SpvOp which, uint32_t index) {
  FOR_EACH_INSTRUCTION(note, named->notes)
    if (note->op == which && note_text(note)[0])
      note_set_text(note, TEXT(PROGRAM_MEMBER_NAME, index, note_text(note)));
}

/* Whatever a pass binds by name becomes this member's alone. */
static void make_private(fuser *self, const module *module, uint32_t index) {
  FOR_EACH_INSTRUCTION(global, module->globals) {
    instruction *number = instruction_decoration(global, SpvDecorationSpecId);
    if (number && instruction_name(global)[0]) {
      number->operands[1] = self->next_constant++;
      add_prefix(global, SpvOpName, index);
    } else if (instruction_decoration(global, SpvDecorationBinding)) {
      instruction *type = module_pointee(module, global);
      add_prefix(global, SpvOpName, index);
      add_prefix(type, SpvOpMemberName, index);
      if (!loose_block_is(type))
        add_prefix(type, SpvOpName, index);
    }
  }
}

static weft_status add_member(fuser *self, const chain_member *member, uint32_t index, bool is_last) {
  module *module = member->module;
  self->symbols.count = 0;
  filter_multiply_out_powers(module);
  freeze_settings(member);
  for (uint32_t i = 0; i < member->source_count; i++) {
    program_source source = member->sources[i];
    replace_image(module, find_binding(module, source.binding),
                  add_result(self, module, source.member, true));
  }
  if (!is_last)
    replace_image(module, instruction_named(module->globals, FILTER_TARGET),
                  add_result(self, module, index, false));
  if (index > 0)
    isolate(module, index);
  make_private(self, module, index);
  *APPEND(self->symbols) = (weft_symbol){.name = "main", .link_name = TEXT("main %u", index)};
  if (index == 0)
    *APPEND(self->symbols) = (weft_symbol){.name = FILTER_INSIDE, .link_name = FILTER_INSIDE};
  return linker_add(&self->linker, module, self->symbols.items, self->symbols.count);
}

static void add_label(module *module, instruction_list *code, uint32_t id) {
  module_define(module, code, instruction_create(SpvOpLabel, 0, NO_OPERANDS), id);
}

/* void main() { the first member's main; if (weft_inside()) { each other's main } }
 *
 * So the first one's globals are set outside any branch, where lavapipe loads once for all its lanes. */
static void add_main(const linker *linker, uint32_t count) {
  module *whole = linker->whole;
  instruction *main = instruction_copy(whole->main);
  instruction_list *code = &main->body;
  uint32_t work = module_reserve_id(whole), end = module_reserve_id(whole);
  const instruction *inside = module_find(whole, linker_export(linker, FILTER_INSIDE));
  add_label(whole, code, module_reserve_id(whole));
  module_emit(whole, code, SpvOpFunctionCall, main->type, IDS(linker_export(linker, "main 0")));
  uint32_t is_inside = module_emit(whole, code, SpvOpFunctionCall, inside->type, IDS(inside->id));
  module_emit(whole, code, SpvOpSelectionMerge, 0, MIXED(2, end, SpvSelectionControlMaskNone));
  module_emit(whole, code, SpvOpBranchConditional, 0, IDS(is_inside, work, end));
  add_label(whole, code, work);
  for (uint32_t i = 1; i < count; i++)
    module_emit(whole, code, SpvOpFunctionCall, main->type, IDS(linker_export(linker, TEXT("main %u", i))));
  module_emit(whole, code, SpvOpBranch, 0, IDS(end));
  add_label(whole, code, end);
  module_emit(whole, code, SpvOpReturn, 0, NO_OPERANDS);
  module_emit(whole, code, SpvOpFunctionEnd, 0, NO_OPERANDS);
  module_define(whole, &whole->functions, main, module_reserve_id(whole));
  whole->main = main;
}

weft_status filter_fuse(const chain_member *members, uint32_t count, module **fused, weft_error *error) {
  fuser self = {.linker = {.whole = module_create(), .error = error}, .next_constant = FIRST_CONSTANT};
  for (uint32_t i = 0; i < count; i++)
    TRY(add_member(&self, &members[i], i, i + 1 == count));
  add_main(&self.linker, count);
  filter_make_strict(self.linker.whole);
  *fused = self.linker.whole;
  return linker_finish(&self.linker);
}
