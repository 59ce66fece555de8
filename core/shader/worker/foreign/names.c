/* Users bind by the names in their source, which DXC, Slang and glslang each dress in their own way. */
#include "shader/worker/build.h"
#include "shader/worker/foreign/foreign.h"

#include <string.h>

static const char *after_prefix(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *before_suffix(const char *text, const char *suffix) {
  size_t length = strlen(text), cut = strlen(suffix);
  return length > cut && !strcmp(text + length - cut, suffix) ? TEXT("%.*s", (int)(length - cut), text)
                                                              : NULL;
}

/* DXC's are "in.var.NORMAL0". Slang's and glslang's outputs are members of a result that has no name. */
static const char *varying_name(const char *name) {
  static const char *const prefixes[] = {"in.var.", "out.var.", "@entryPointOutput."};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (after_prefix(name, prefixes[i]))
      return after_prefix(name, prefixes[i]);
  return after_prefix(name, "entryPointParam_") && strchr(name, '.') ? strchr(name, '.') + 1 : name;
}

/* The counter of a structured buffer is a buffer of its own. Slang makes a struct of the two. */
static const char *buffer_name(const module *module, const char *name) {
  const char *counted = after_prefix(name, "counter.var.");
  counted = counted ? counted : before_suffix(name, "@count");
  if (counted)
    return TEXT("%s_counter", counted);
  const char *owner = before_suffix(name, ".elements");
  instruction *counter = owner ? instruction_named(module->globals, TEXT("%s.counter", owner)) : NULL;
  if (!counter)
    return name;
  instruction_set_name(counter, TEXT("%s_counter", owner));
  return owner;
}

static bool is_varying(const instruction *variable) {
  return variable->operands[0] == SpvStorageClassInput || variable->operands[0] == SpvStorageClassOutput;
}

static bool is_block(const instruction *type) {
  return instruction_decoration(type, SpvDecorationBlock) ||
         instruction_decoration(type, SpvDecorationBufferBlock);
}

/* glslang names a cbuffer's type, and not its variable. */
static void rename_variable(const module *module, instruction *variable) {
  const char *name = instruction_name(variable);
  const instruction *type = module_resource_type(module, variable);
  if (is_varying(variable))
    instruction_set_name(variable, varying_name(name));
  else if (is_block(type))
    instruction_set_name(variable, name[0] ? buffer_name(module, name) : instruction_name(type));
}

static void mark_matrices(const module *module, const instruction *type) {
  for (uint32_t member = 0; member < type->count; member++) {
    instruction *note = member_name_note(type, member);
    if (note && module_element(module, module_find(module, type->operands[member]))->op == SpvOpTypeMatrix)
      note_set_text(note, TEXT("%s%c", note_text(note), TRANSPOSED_MARK));
  }
}

/* The type of a block is called "type.StructuredBuffer.Light" or "UBO_std140", and several may share it. */
void names_from_hlsl(module *module) {
  FOR_EACH_INSTRUCTION(global, module->globals)
    if (global->op == SpvOpVariable)
      rename_variable(module, global);
  FOR_EACH_INSTRUCTION(global, module->globals) {
    if (global->op != SpvOpTypeStruct)
      continue;
    mark_matrices(module, global);
    if (is_block(global) && strcmp(instruction_name(global), PASS_BLOCK_NAME) != 0)
      instruction_set_name(global, "");
  }
}

static uint32_t decoration_value(const instruction *decorated, SpvDecoration decoration) {
  const instruction *note = instruction_decoration(decorated, decoration);
  return note ? note->operands[1] : 0;
}

/* DXC gives a texture and a sampler the same binding, if their registers have the same number. */
static const char *name_for_variable(const module *module, const instruction *variable) {
  if (variable->operands[0] == SpvStorageClassPushConstant)
    return "push";
  if (instruction_decoration(variable, SpvDecorationLocation))
    return TEXT("location%u", decoration_value(variable, SpvDecorationLocation));
  if (!instruction_decoration(variable, SpvDecorationBinding))
    return "";
  uint32_t set = decoration_value(variable, SpvDecorationDescriptorSet);
  return TEXT("%s%s%u", set ? TEXT("set%u_", set) : "",
              module_resource_type(module, variable)->op == SpvOpTypeSampler ? "sampler" : "binding",
              decoration_value(variable, SpvDecorationBinding));
}

static void name_members(instruction *type) {
  for (uint32_t member = 0; member < type->count; member++) {
    instruction *note = member_name_note(type, member);
    if (note && note_text(note)[0])
      continue;
    if (!note)
      *APPEND(type->notes) = note = instruction_create(SpvOpMemberName, 0, LITERALS(member));
    note_set_text(note, TEXT(MADE_UP_MEMBER "%u", member));
  }
}

/* A type that is made later must find its equal, since only structs may be declared twice. */
static void unname_plain_types(const module *module) {
  FOR_EACH_INSTRUCTION(global, module->globals) {
    if (global->op < SpvOpTypeVoid || global->op > SpvOpTypeFunction || global->op == SpvOpTypeStruct)
      continue;
    instruction_list kept = {0};
    FOR_EACH_INSTRUCTION(note, global->notes)
      if (!note_text(note))
        *APPEND(kept) = note;
    global->notes = kept;
  }
}

void names_make_up(module *module) {
  unname_plain_types(module);
  FOR_EACH_INSTRUCTION(global, module->globals) {
    bool is_named = instruction_name(global)[0];
    if (global->op == SpvOpTypeStruct)
      name_members(global);
    else if (global->op == SpvOpVariable && !is_named &&
             !instruction_name(module_resource_type(module, global))[0])
      instruction_set_name(global, name_for_variable(module, global));
    else if (!is_named && instruction_decoration(global, SpvDecorationSpecId))
      instruction_set_name(global, TEXT("constant%u", decoration_value(global, SpvDecorationSpecId)));
  }
}
