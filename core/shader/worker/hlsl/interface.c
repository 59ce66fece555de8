/* What Weft's own declarations, and a module's symbols, ask of a whole stage of HLSL or Slang. */
#include "shader/worker/build.h"
#include "shader/worker/hlsl/hlsl.h"

#include <ctype.h>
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
static const weft_symbol *symbol_named(const char *name, bool is_input, const weft_module *part) {
  const weft_symbol *found = NULL;
  for (const weft_symbol *symbol = part->symbols; symbol < part->symbols + part->symbol_count; symbol++)
    if (symbol->imported == is_input &&
        (strcmp(symbol->name, name) == 0 || (!found && strcasecmp(symbol->name, name) == 0)))
      found = symbol;
  return found;
}

/* The one for as much of the end of "input.light.color" as any has. */
static const weft_symbol *symbol_for(const instruction *varying, const char *subscripts,
                                     const weft_module *part) {
  for (const char *name = TEXT("%s%s", instruction_name(varying), subscripts);; name++) {
    const weft_symbol *found = symbol_named(name, varying->operands[0] == SpvStorageClassInput, part);
    name = strchr(name, '.');
    if (found || !name)
      return found;
  }
}

static bool has_element_symbols(const module *module, const instruction *varying, const weft_module *part) {
  const char *first = "";
  for (const instruction *type = module_pointee(module, varying); type->op == SpvOpTypeArray;
       type = module_find(module, type->operands[0]))
    first = TEXT("%s[0]", first);
  return first[0] && symbol_for(varying, first, part);
}

/* glslang makes a plain varying of a system value that it does not know. */
static weft_status refuse_system_value(const char *semantic, const char *listing, weft_error *error) {
  size_t length = strlen(semantic);
  semantic = TEXT("%.*s", (int)(length - (semantic[length - 1] == '0')), semantic);
  const char *written = strcasestr(listing, semantic);
  while (written && isalpha((unsigned char)written[strlen(semantic)]))
    written = strcasestr(written + 1, semantic);
  return fail(
      error, WEFT_UNSUPPORTED, written ? source_origin(listing, (size_t)(written - listing)) : NOWHERE,
      "the compiler knows no system value \"%.*s\" in this stage; check its spelling, or put a recent "
      "dxc on PATH",
      (int)strlen(semantic), written ? written : semantic);
}

static weft_status rename_varying(module *module, instruction *varying, const weft_module *part,
                                  const char *listing, weft_error *error) {
  if (has_element_symbols(module, varying, part)) {
    instruction_list elements = hlsl_split_array(module, varying);
    FOR_EACH_INSTRUCTION(element, elements)
      TRY(rename_varying(module, element, part, listing, error));
    return WEFT_OK;
  }
  const weft_symbol *symbol = symbol_for(varying, "", part);
  if (!symbol)
    return WEFT_OK;
  if (strncmp(symbol->link_name, ":SV_", strlen(":SV_")) == 0)
    return refuse_system_value(symbol->link_name + 1, listing, error);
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
      TRY(rename_varying(module, global, part, listing, error));
  }
  hlsl_take_old_position(module);
  return WEFT_OK;
}
