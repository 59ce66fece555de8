/* What Weft's own declarations, and a module's symbols, ask of a whole stage of HLSL or Slang. */
#include "shader/worker/build.h"
#include "shader/worker/hlsl/hlsl.h"

#include <string.h>
#include <strings.h>

static const instruction *first_member_name(const instruction *type) {
  FOR_EACH_INSTRUCTION(note, type->notes)
    if (note->op == SpvOpMemberName && note->operands[0] == 0)
      return note;
  return NULL;
}

/* The source has it as a cbuffer, since dxc allows a shader only one block of push constants. */
static void settle_pass_block(module *module, instruction *variable) {
  instruction *type = module_pointee(module, variable);
  const instruction *first = first_member_name(type);
  if (!first || strcmp(note_text(first), "weft_size") != 0)
    return;
  instruction_set_name(type, PASS_BLOCK_NAME);
  variable->notes = (instruction_list){0};
  module_move_variable(module, variable, SpvStorageClassPushConstant);
}

/* A semantic has no letter case, but two members may differ in nothing else. */
static void rename_input(instruction *input, const weft_module *part) {
  const char *name = instruction_name(input), *dot = strrchr(name, '.'), *last = dot ? dot + 1 : name;
  const weft_symbol *found = NULL;
  for (const weft_symbol *symbol = part->symbols; symbol < part->symbols + part->symbol_count; symbol++)
    if (strcmp(symbol->name, last) == 0 || (!found && strcasecmp(symbol->name, last) == 0))
      found = symbol;
  if (found)
    instruction_set_name(input, found->link_name);
}

void hlsl_settle_interface(module *module, const weft_module *part) {
  instruction_list globals = module->globals;
  FOR_EACH_INSTRUCTION(global, globals) {
    if (global->op == SpvOpVariable && global->operands[0] == SpvStorageClassUniform)
      settle_pass_block(module, global);
    else if (global->op == SpvOpVariable && global->operands[0] == SpvStorageClassInput)
      rename_input(global, part);
  }
}
