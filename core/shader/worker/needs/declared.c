/* The capabilities and extensions that a module declares. */
#include "shader/worker/needs/needs.h"

#include <string.h>

/* For the rows of shader/feature.h. */
#define SpvCapabilityNone SpvCapabilityShader
#define SpvCapabilityQuadControlKHR CAPABILITY_QUAD_CONTROL
#define SpvCapabilityCooperativeMatrixKHR CAPABILITY_MATRIX
#define SpvCapabilityReplicatedCompositesEXT CAPABILITY_REPLICATE
#define SpvCapabilityFloatControls2 CAPABILITY_FLOAT_CONTROLS_2
#define CAPABILITIES(first, second, ...) SpvCapability##first, SpvCapability##second

static const struct {
  const char *extensions;
  uint32_t capabilities[2];
} ASKERS[] = {
#define BIT_ASKERS(id, group, member, ...) {"", {CAPABILITIES(__VA_ARGS__, None, )}},
#define FLAG_ASKERS(id, name, field, flag, ...) {"", {CAPABILITIES(__VA_ARGS__, None, )}},
#define EXTENSION_ASKERS(id, name, extensions, ...) {extensions, {CAPABILITIES(__VA_ARGS__, None, )}},
    FEATURE_ROWS(BIT_ASKERS, FLAG_ASKERS, EXTENSION_ASKERS)};

/* These ask for no feature by themselves: every device has them, or operations.c finds what they stand for.
 */
static const uint32_t PLAIN_CAPABILITIES[] = {SpvCapabilityMatrix,
                                              SpvCapabilityShader,
                                              SpvCapabilityInputAttachment,
                                              SpvCapabilitySampled1D,
                                              SpvCapabilityImage1D,
                                              SpvCapabilitySampledBuffer,
                                              SpvCapabilityImageBuffer,
                                              SpvCapabilityImageQuery,
                                              SpvCapabilityDerivativeControl,
                                              SpvCapabilityStorageImageExtendedFormats,
                                              SpvCapabilityDeviceGroup,
                                              SpvCapabilityShaderNonUniform,
                                              SpvCapabilityDemoteToHelperInvocation,
                                              SpvCapabilityDotProduct,
                                              SpvCapabilityDotProductInputAll,
                                              SpvCapabilityDotProductInput4x8Bit,
                                              SpvCapabilityDotProductInput4x8BitPacked,
                                              SpvCapabilityGroupNonUniform,
                                              SpvCapabilityInt64Atomics,
                                              SpvCapabilityAtomicFloat16AddEXT,
                                              SpvCapabilityAtomicFloat32AddEXT,
                                              SpvCapabilityAtomicFloat64AddEXT,
                                              SpvCapabilityAtomicFloat16MinMaxEXT,
                                              SpvCapabilityAtomicFloat32MinMaxEXT,
                                              SpvCapabilityAtomicFloat64MinMaxEXT,
                                              SpvCapabilityDenormPreserve,
                                              SpvCapabilityDenormFlushToZero,
                                              SpvCapabilitySignedZeroInfNanPreserve,
                                              SpvCapabilityRoundingModeRTE,
                                              SpvCapabilityRoundingModeRTZ,
                                              CAPABILITY_FMA};

/* Those that are part of Vulkan 1.3. */
static const char PLAIN_EXTENSIONS[] =
    "SPV_KHR_variable_pointers SPV_KHR_shader_draw_parameters SPV_KHR_8bit_storage SPV_KHR_16bit_storage "
    "SPV_KHR_float_controls SPV_KHR_storage_buffer_storage_class SPV_EXT_shader_viewport_index_layer "
    "SPV_EXT_descriptor_indexing SPV_KHR_vulkan_memory_model SPV_KHR_physical_storage_buffer "
    "SPV_EXT_demote_to_helper_invocation SPV_KHR_non_semantic_info SPV_KHR_terminate_invocation "
    "SPV_KHR_multiview SPV_KHR_integer_dot_product SPV_KHR_device_group";

/* What a capability or an extension asks for: a feature, or one of these. */
enum { ASKS_NOTHING = FEATURE_COUNT, ASKS_UNKNOWN };

static uint32_t asked_by_capability(uint32_t capability) {
  for (size_t i = 0; i < COUNT_OF(PLAIN_CAPABILITIES); i++)
    if (PLAIN_CAPABILITIES[i] == capability)
      return ASKS_NOTHING;
  for (feature which = 0; which < FEATURE_COUNT; which++)
    if (ASKERS[which].capabilities[0] == capability || ASKERS[which].capabilities[1] == capability)
      return which;
  return ASKS_UNKNOWN;
}

static bool lists(const char *words, const char *word) {
  return *word && strstr(TEXT(" %s ", words), TEXT(" %s ", word));
}

static uint32_t asked_by_extension(const char *name) {
  for (feature which = 0; which < FEATURE_COUNT; which++)
    if (*ASKERS[which].extensions && lists(ASKERS[which].extensions, name))
      return which;
  return lists(PLAIN_EXTENSIONS, name) ? ASKS_NOTHING : ASKS_UNKNOWN;
}

static const char *extension_name(const uint32_t *operands, uint32_t count) {
  return TEXT("%.*s", (int)(count * sizeof *operands), (const char *)operands);
}

static uint32_t asked_by(SpvOp op, const uint32_t *operands, uint32_t count) {
  if (op == SpvOpCapability && count)
    return asked_by_capability(operands[0]);
  return op == SpvOpExtension ? asked_by_extension(extension_name(operands, count)) : ASKS_NOTHING;
}

static const char *capability_name(uint32_t capability) {
  const char *name = spirv_capability_name(capability);
  return name ? TEXT("the capability %s", name) : TEXT("the capability %u", capability);
}

/* An extension's name tells more than a capability's number, so all that is unknown is listed. */
weft_status refuse_unknown_needs(build *build, const stage *stage) {
  enum { MOST_LISTED = 400 };
  const char *unknown = "";
  FOR_EACH_IN_WORDS(at, stage_words(stage)) {
    uint32_t count = words_length(at) - 1;
    if (strlen(unknown) > MOST_LISTED || asked_by(words_opcode(at), at + 1, count) != ASKS_UNKNOWN)
      continue;
    const char *name =
        words_opcode(at) == SpvOpExtension ? extension_name(at + 1, count) : capability_name(at[1]);
    unknown = TEXT("%s%s%s", unknown, *unknown ? " and " : "", name);
  }
  if (!*unknown)
    return WEFT_OK;
  return fail(&build->error, WEFT_UNSUPPORTED, NOWHERE,
              "the %s shader needs %s, which Weft enables on no device; do without that", stage_name(stage),
              unknown);
}

void survey_declared(const survey *self) {
  FOR_EACH_INSTRUCTION(each, self->module->requirements) {
    uint32_t asked = asked_by(each->op, each->operands, each->count);
    if (asked < FEATURE_COUNT)
      note_need(self, asked, NULL);
  }
}
