/* No image of Weft's is sparse, so every texel is resident. HLSL asks that whenever a read has a `status`.
 * Giving the answer here spares the device a feature, and lavapipe 26 a crash on an image that is not sparse.
 */
#include "shader/worker/foreign/foreign.h"

static const SpvOp PLAIN_READS[][2] = {
    {SpvOpImageSparseSampleImplicitLod, SpvOpImageSampleImplicitLod},
    {SpvOpImageSparseSampleExplicitLod, SpvOpImageSampleExplicitLod},
    {SpvOpImageSparseSampleDrefImplicitLod, SpvOpImageSampleDrefImplicitLod},
    {SpvOpImageSparseSampleDrefExplicitLod, SpvOpImageSampleDrefExplicitLod},
    {SpvOpImageSparseFetch, SpvOpImageFetch},
    {SpvOpImageSparseGather, SpvOpImageGather},
    {SpvOpImageSparseDrefGather, SpvOpImageDrefGather},
    {SpvOpImageSparseRead, SpvOpImageRead},
};

/* Its result is a struct of a code and the texel. It has yet to be appended, and keeps its id. */
static void read_plainly(module *module, instruction_list *code, instruction *read, SpvOp plain_op) {
  const instruction *result = module_find(module, read->type);
  instruction *plain = instruction_copy(read);
  plain->op = plain_op;
  plain->type = result->operands[1];
  uint32_t texel = module_define(module, code, plain, module_reserve_id(module));
  uint32_t zero =
      module_share(module, instruction_create(SpvOpConstantNull, result->operands[0], NO_OPERANDS));
  instruction_become(read, SpvOpCompositeConstruct, IDS(zero, texel));
}

static void answer(module *module, instruction_list *code, instruction *each) {
  for (size_t i = 0; i < COUNT_OF(PLAIN_READS); i++)
    if (each->op == PLAIN_READS[i][0])
      read_plainly(module, code, each, PLAIN_READS[i][1]);
  if (each->op == SpvOpImageSparseTexelsResident) {
    uint32_t yes = module_share(module, instruction_create(SpvOpConstantTrue, each->type, NO_OPERANDS));
    instruction_become(each, SpvOpCopyObject, IDS(yes));
  }
}

void residency_answer(module *module) {
  if (!module_requires(module, SpvCapabilitySparseResidency))
    return;
  module_edit_code(module, answer);
  module_release(module, SpvCapabilitySparseResidency);
}
