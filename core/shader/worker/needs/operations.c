/* The needs that lie in single instructions and execution modes. */
#include "shader/worker/needs/needs.h"

/* 0, 1 or 2 for 16, 32 or 64 bits. */
static uint32_t width_index(uint32_t bits) {
  return bits == 16 ? 0 : bits == 32 ? 1 : 2;
}

static const instruction *scalar_type_of(const survey *self, const instruction *value) {
  const instruction *type = type_of(self, value);
  return type->op == SpvOpTypeVector ? operand_of(self, type, 0) : type;
}

/* ---- Atomics ---- */

typedef enum atomic_home { IN_BUFFER, IN_SHARED, IN_IMAGE } atomic_home;

/* The features of one home and width stand in this order. */
typedef enum atomic_kind { ATOMIC_PLAIN, ATOMIC_ADD, ATOMIC_MIN_MAX, ATOMIC_KIND_COUNT } atomic_kind;

_Static_assert(FEATURE_BUFFER_FLOAT64_MIN_MAX == FEATURE_BUFFER_FLOAT16_ATOMICS + 8 &&
                   FEATURE_SHARED_FLOAT64_MIN_MAX == FEATURE_SHARED_FLOAT16_ATOMICS + 8 &&
                   FEATURE_IMAGE_FLOAT32_MIN_MAX == FEATURE_IMAGE_FLOAT32_ATOMICS + 2,
               "float atomics stand by home, then by width, then by kind");

static feature float_atomic_feature(atomic_home home, uint32_t bits, SpvOp op) {
  atomic_kind kind = op == SpvOpAtomicFAddEXT                               ? ATOMIC_ADD
                     : op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT ? ATOMIC_MIN_MAX
                                                                            : ATOMIC_PLAIN;
  if (home == IN_IMAGE)
    return FEATURE_IMAGE_FLOAT32_ATOMICS + kind;
  feature first = home == IN_SHARED ? FEATURE_SHARED_FLOAT16_ATOMICS : FEATURE_BUFFER_FLOAT16_ATOMICS;
  return first + width_index(bits) * ATOMIC_KIND_COUNT + kind;
}

/* What GLSL calls the thing that a pointer leads to: the last member on the way, or else the variable. */
static const char *pointee_name(const survey *self, const instruction *pointer) {
  if (pointer->op == SpvOpImageTexelPointer)
    return pointee_name(self, operand_of(self, pointer, 0));
  if (pointer->op != SpvOpAccessChain)
    return instruction_name(pointer);
  const instruction *base = operand_of(self, pointer, 0), *type = module_pointee(self->module, base);
  const char *name = instruction_name(base);
  for (uint32_t i = 1, member; i < pointer->count; i++) {
    bool is_struct =
        type->op == SpvOpTypeStruct && module_constant(self->module, pointer->operands[i], &member);
    if (is_struct && member_name_note(type, member))
      name = note_text(member_name_note(type, member));
    type = operand_of(self, type, is_struct ? member : 0);
  }
  return name;
}

static void survey_atomic(const survey *self, const instruction *atomic) {
  static const feature wide[] = {[IN_BUFFER] = FEATURE_BUFFER_INT64_ATOMICS,
                                 [IN_SHARED] = FEATURE_SHARED_INT64_ATOMICS,
                                 [IN_IMAGE] = FEATURE_IMAGE_INT64_ATOMICS};
  const instruction *pointer = operand_of(self, atomic, 0), *number = module_pointee(self->module, pointer);
  uint32_t storage = type_of(self, pointer)->operands[0], bits = number->operands[0];
  bool is_shared = storage == SpvStorageClassWorkgroup || storage == SpvStorageClassTaskPayloadWorkgroupEXT;
  atomic_home home = storage == SpvStorageClassImage ? IN_IMAGE : is_shared ? IN_SHARED : IN_BUFFER;
  if (number->op == SpvOpTypeFloat)
    note_need(self, float_atomic_feature(home, bits, atomic->op), pointee_name(self, pointer));
  else if (bits == 64)
    note_need(self, wide[home], pointee_name(self, pointer));
}

/* ---- Subgroups ---- */

static bool is_subgroup_operation(SpvOp op) {
  return (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap) ||
         op == SpvOpGroupNonUniformRotateKHR;
}

/* Whether it is made of anything but booleans, 32-bit numbers and doubles. */
static bool is_extended(const survey *self, const instruction *value) {
  const instruction *type = scalar_type_of(self, value);
  return (type->op == SpvOpTypeInt && type->operands[0] != 32) ||
         (type->op == SpvOpTypeFloat && type->operands[0] == 16);
}

static void survey_subgroup_stage(const survey *self) {
  static const struct {
    SpvExecutionModel model;
    feature needed;
  } stages[] = {{SpvExecutionModelVertex, FEATURE_VERTEX_SUBGROUPS},
                {SpvExecutionModelFragment, FEATURE_FRAGMENT_SUBGROUPS},
                {SpvExecutionModelTaskEXT, FEATURE_TASK_SUBGROUPS},
                {SpvExecutionModelMeshEXT, FEATURE_MESH_SUBGROUPS}};
  for (size_t i = 0; i < COUNT_OF(stages); i++)
    if (stages[i].model == self->module->model)
      note_need(self, stages[i].needed, NULL);
}

/* The operands start with a scope and a value. */
static void survey_subgroup(const survey *self, const instruction *operation) {
  SpvOp op = operation->op;
  SpvExecutionModel model = self->module->model;
  const instruction *value = op == SpvOpGroupNonUniformAllEqual ? operand_of(self, operation, 1) : operation;
  survey_subgroup_stage(self);
  if (is_extended(self, value))
    note_need(self, FEATURE_SUBGROUP_EXTENDED_TYPES, NULL);
  if ((op == SpvOpGroupNonUniformQuadBroadcast || op == SpvOpGroupNonUniformQuadSwap) &&
      model != SpvExecutionModelGLCompute && model != SpvExecutionModelFragment)
    note_need(self, FEATURE_QUADS_IN_ALL_STAGES, NULL);
  if ((op == SpvOpGroupNonUniformBroadcast || op == SpvOpGroupNonUniformQuadBroadcast) &&
      operand_of(self, operation, 2)->op != SpvOpConstant)
    note_need(self, FEATURE_SUBGROUP_DYNAMIC_BROADCAST, NULL);
  if (op == SpvOpGroupNonUniformRotateKHR && operation->count > 3)
    note_need(self, FEATURE_SUBGROUP_ROTATE_CLUSTERED, NULL);
}

/* ---- The rest ---- */

static bool has_subgroup_scope(const survey *self, const instruction *scoped) {
  uint32_t scope;
  return module_constant(self->module, scoped->operands[0], &scope) && scope == SpvScopeSubgroup;
}

static void survey_instruction(const survey *self, const instruction *each) {
  if (op_is_atomic(each->op))
    survey_atomic(self, each);
  else if (is_subgroup_operation(each->op))
    survey_subgroup(self, each);
  else if (each->op == SpvOpControlBarrier && has_subgroup_scope(self, each))
    survey_subgroup_stage(self);
  else if (each->op == (SpvOp)OP_FMA && scalar_type_of(self, each)->op == SpvOpTypeFloat)
    note_need(self, FEATURE_FMA16 + width_index(scalar_type_of(self, each)->operands[0]), NULL);
  else if (each->op == SpvOpReadClockKHR)
    note_need(self, has_subgroup_scope(self, each) ? FEATURE_SUBGROUP_CLOCK : FEATURE_DEVICE_CLOCK, NULL);
}

static void survey_mode(const survey *self, const instruction *mode) {
  static const struct {
    uint32_t mode;
    feature needed; /* for one with a width: the first of three */
  } modes[] = {{SpvExecutionModeDenormPreserve, FEATURE_DENORM_PRESERVE16},
               {SpvExecutionModeDenormFlushToZero, FEATURE_DENORM_FLUSH16},
               {SpvExecutionModeSignedZeroInfNanPreserve, FEATURE_NAN_PRESERVE16},
               {SpvExecutionModeRoundingModeRTE, FEATURE_ROUND_TO_EVEN16},
               {SpvExecutionModeRoundingModeRTZ, FEATURE_ROUND_TO_ZERO16},
               {SpvExecutionModeSubgroupUniformControlFlowKHR, FEATURE_UNIFORM_CONTROL_FLOW},
               {MODE_MAXIMAL_RECONVERGENCE, FEATURE_RECONVERGENCE}};
  for (size_t i = 0; i < COUNT_OF(modes); i++)
    if (modes[i].mode == mode->operands[0])
      note_need(self, modes[i].needed + (mode->count > 1 ? width_index(mode->operands[1]) : 0), NULL);
}

void survey_operations(const survey *self) {
  FOR_EACH_INSTRUCTION(mode, self->module->modes)
    survey_mode(self, mode);
  FOR_EACH_INSTRUCTION(function, self->module->functions)
    FOR_EACH_INSTRUCTION(each, function->body)
      survey_instruction(self, each);
}
