/* glslang gives `Texture2D maps[]` a length, just enough for its constant indexes. */
#include "shader/worker/hlsl/hlsl.h"

#include <ctype.h>
#include <string.h>

static const char *after_blanks(const char *text) {
  return text + strspn(text, " \t\n");
}

static bool is_declared_unsized(const char *listing, const char *name) {
  for (const char *at = listing; name[0] && (at = strstr(at, name)); at++) {
    const char *next = after_blanks(at + strlen(name));
    bool starts_word = at == listing || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
    if (starts_word && next[0] == '[' && after_blanks(next + 1)[0] == ']')
      return true;
  }
  return false;
}

void hlsl_restore_unsized(module *module, const char *listing) {
  uint32_t *types = NEW(uint32_t, module->ids.count);
  FOR_EACH_INSTRUCTION(global, module->globals) {
    if (global->op != SpvOpVariable || !instruction_decoration(global, SpvDecorationDescriptorSet))
      continue;
    const instruction *array = module_pointee(module, global);
    if (array->op != SpvOpTypeArray || !is_declared_unsized(listing, instruction_name(global)))
      continue;
    uint32_t unsized = module_type(module, SpvOpTypeRuntimeArray, IDS(array->operands[0]));
    types[global->id] = module_pointer_type(module, (SpvStorageClass)global->operands[0], unsized);
    module_require(module, SpvCapabilityRuntimeDescriptorArray);
    module_require_extension(module, "SPV_EXT_descriptor_indexing");
  }
  module_retype(module, types);
}
