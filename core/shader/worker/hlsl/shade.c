/* A filter in HLSL or Slang is compiled as a fragment shader, the one stage in which every compiler allows
 * `Sample`. This makes a plain function of that, for Weft's own GLSL to call. */
#include "base/number.h"
#include "shader/worker/hlsl/hlsl.h"
#include "shader/worker/source.h"

static void make_private(module *module, instruction *variable, const char *name) {
  variable->notes = (instruction_list){0};
  instruction_set_name(variable, name);
  module_move_variable(module, variable, SpvStorageClassPrivate);
}

static void make_interface_private(module *module) {
  instruction_list globals = module->globals;
  FOR_EACH_INSTRUCTION(global, globals) {
    const instruction *location = instruction_decoration(global, SpvDecorationLocation);
    if (global->op == SpvOpVariable && global->operands[0] == SpvStorageClassInput && location)
      make_private(module, global, TEXT("weft_in_%u", location->operands[1]));
    else if (global->op == SpvOpVariable && global->operands[0] == SpvStorageClassOutput)
      make_private(module, global, "weft_out");
  }
}

static instruction *old_buffer_mark(const module *module, const instruction *global) {
  if (global->op != SpvOpVariable)
    return NULL;
  return instruction_decoration(module_resource_type(module, global), SpvDecorationBufferBlock);
}

/* The GLSL is of a version of SPIR-V that has only the newer form. Buffers may share a type. */
static void renew_storage_buffers(module *module) {
  instruction_list globals = module->globals;
  FOR_EACH_INSTRUCTION(global, globals)
    if (old_buffer_mark(module, global))
      module_move_variable(module, global, SpvStorageClassStorageBuffer);
  FOR_EACH_INSTRUCTION(global, globals)
    if (old_buffer_mark(module, global))
      old_buffer_mark(module, global)->operands[0] = SpvDecorationBlock;
}

/* Where the first of these words stands. */
static weft_origin origin_of(const char *listing, const char *const *words) {
  size_t first = SIZE_MAX;
  for (; *words; words++)
    first = MIN(first, source_position(listing, *words));
  return source_origin(listing, first);
}

static weft_status refuse_fragment_work(SpvOp op, const char *listing, weft_error *error) {
  static const char *const derived[] = {"ddx",        "ddy",        "ddx_fine", "ddy_fine",
                                        "ddx_coarse", "ddy_coarse", "fwidth",   "CalculateLevelOfDetail",
                                        NULL};
  static const char *const discarding[] = {"discard", "clip", NULL};
  if ((op >= SpvOpDPdx && op <= SpvOpFwidthCoarse) || op == SpvOpImageQueryLod)
    return fail(error, WEFT_SHADER, origin_of(listing, derived), "%s", source_no_derivatives("this"));
  if (op == SpvOpKill || op == SpvOpTerminateInvocation || op == SpvOpDemoteToHelperInvocation)
    return fail(error, WEFT_SHADER, origin_of(listing, discarding), "%s", SOURCE_NO_DISCARD);
  return WEFT_OK;
}

weft_status hlsl_make_function(module *module, program_stage caller, const char *listing, weft_error *error) {
  FOR_EACH_INSTRUCTION(function, module->functions)
    FOR_EACH_INSTRUCTION(each, function->body)
      if (!STAGE_TRAITS[caller].writes_targets)
        TRY(refuse_fragment_work(each->op, listing, error));
  make_interface_private(module);
  renew_storage_buffers(module);
  module->modes = (instruction_list){0};
  module->main->notes = (instruction_list){0};
  instruction_set_name(module->main, "weft_shade");
  return WEFT_OK;
}
