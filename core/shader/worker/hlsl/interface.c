/* What Weft's own declarations, and a module's symbols, ask of a whole stage of HLSL or Slang. */
#include "shader/worker/build.h"
#include "shader/worker/hlsl/hlsl.h"

#include <string.h>
#include <strings.h>

/* The source has it as a cbuffer, since dxc allows a shader only one block of push constants. */
static void settle_pass_block(module *module, instruction *variable) {
  instruction *type = module_pointee(module, variable);
  const instruction *first = member_name_note(type, 0);
  if (!first || strcmp(note_text(first), "weft_size") != 0)
    return;
  instruction_set_name(type, PASS_BLOCK_NAME);
  variable->notes = (instruction_list){0};
  module_move_variable(module, variable, SpvStorageClassPushConstant);
}

/* A semantic has no letter case, but two members may differ in nothing else. */
static const weft_symbol *symbol_for(const instruction *varying, const weft_module *part) {
  const char *last = last_part(instruction_name(varying));
  const weft_symbol *found = NULL;
  for (const weft_symbol *symbol = part->symbols; symbol < part->symbols + part->symbol_count; symbol++)
    if (symbol->imported == (varying->operands[0] == SpvStorageClassInput) &&
        (strcmp(symbol->name, last) == 0 || (!found && strcasecmp(symbol->name, last) == 0)))
      found = symbol;
  return found;
}

/* glslang makes a plain input of a system value that it does not know. */
static weft_status rename_varying(instruction *varying, const weft_module *part, const char *listing,
                                  weft_error *error) {
  const weft_symbol *symbol = symbol_for(varying, part);
  if (!symbol)
    return WEFT_OK;
  if (strncmp(symbol->link_name, ":SV_", strlen(":SV_")) == 0)
    return fail(error, WEFT_UNSUPPORTED, source_origin(listing, source_position(listing, symbol->name)),
                "the compiler does not know the system value of \"%s\"; put a recent dxc on PATH",
                symbol->name);
  instruction_set_name(varying, symbol->link_name);
  return WEFT_OK;
}

weft_status hlsl_settle_interface(module *module, const weft_module *part, const char *listing,
                                  weft_error *error) {
  instruction_list globals = module->globals;
  FOR_EACH_INSTRUCTION(global, globals) {
    if (global->op == SpvOpVariable && global->operands[0] == SpvStorageClassUniform)
      settle_pass_block(module, global);
    else if (global->op == SpvOpVariable && instruction_decoration(global, SpvDecorationLocation))
      TRY(rename_varying(global, part, listing, error));
  }
  return WEFT_OK;
}
