/* Follows each pointer, image and sampler from its variable, through the calls that main makes. */
#include "shader/worker/spirv/usage.h"

#include "base/number.h"

/* The global variables that a value comes from; 0 for none. */
typedef struct root {
  uint32_t variable;
  uint32_t sampler; /* that an OpSampledImage has joined to it */
  member_path path;
} root;

typedef struct follower {
  const module *module;
  root *roots;   /* by id, as in the call that is being followed */
  bool *visited; /* by the id of a function */
  usage *usages; /* the one at 0 takes what has no variable */
} follower;

static void follow_function(follower *self, const instruction *function);

static usage *usage_of(const follower *self, uint32_t id) {
  return &self->usages[self->roots[id].variable];
}

/* A function is followed again for each call that hands it a resource, so that pairs do not mix. */
static void follow_call(follower *self, const instruction *call) {
  const instruction *callee = module_find(self->module, call->operands[0]);
  bool hands_over = false;
  for (uint32_t i = 1; i < call->count; i++) {
    root given = self->roots[call->operands[i]];
    self->roots[callee->body.items[i - 1]->id] = given;
    hands_over |= given.variable != 0;
  }
  if (hands_over || !self->visited[callee->id])
    follow_function(self, callee);
}

static void note_read(const follower *self, uint32_t pointer) {
  usage *used = usage_of(self, pointer);
  used->read = true;
  uint32_t variable = self->roots[pointer].variable;
  if (variable && module_find(self->module, variable)->operands[0] == SpvStorageClassUniform)
    *APPEND(used->paths) = self->roots[pointer].path;
}

static void follow_chain(follower *self, const instruction *chain) {
  const module *module = self->module;
  root found = self->roots[chain->operands[0]];
  const instruction *type = module_pointee(module, module_find(module, chain->operands[0]));
  for (uint32_t i = 1; found.variable && i < chain->count && found.path.depth < PATH_DEPTH; i++) {
    uint32_t member = 0;
    if (type->op == SpvOpTypeStruct && !module_constant(module, chain->operands[i], &member))
      break;
    if (type->op == SpvOpTypeStruct)
      found.path.members[found.path.depth++] = member;
    type = module_find(module, type->operands[member]);
  }
  self->roots[chain->id] = found;
}

static void follow_load(follower *self, const instruction *load) {
  SpvOp loaded = module_find(self->module, load->type)->op;
  if (loaded == SpvOpTypeImage || loaded == SpvOpTypeSampler || loaded == SpvOpTypeSampledImage)
    self->roots[load->id] = self->roots[load->operands[0]];
  else
    note_read(self, load->operands[0]);
}

static void join(follower *self, const instruction *joining) {
  root joined = {.variable = self->roots[joining->operands[0]].variable,
                 .sampler = self->roots[joining->operands[1]].variable};
  self->roots[joining->id] = joined;
  usage *sampler = &self->usages[joined.sampler];
  for (uint32_t i = 0; i < sampler->textures.count; i++)
    if (sampler->textures.items[i] == joined.variable)
      return;
  *APPEND(sampler->textures) = joined.variable;
}

static void note_sample(follower *self, const instruction *sample, bool compares) {
  root from = self->roots[sample->operands[0]];
  usage *both[] = {&self->usages[from.variable], &self->usages[from.sampler]};
  for (size_t i = 0; i < COUNT_OF(both); i++) {
    both[i]->read = true;
    both[i]->compared |= compares;
    both[i]->sampled |= !compares;
  }
}

static void assume_anything(follower *self, const instruction *user) {
  for (uint32_t i = 0; i < user->count; i++)
    if (user->is_id[i]) {
      note_read(self, user->operands[i]);
      usage_of(self, user->operands[i])->written = true;
    }
}

/* A pointer that is itself stored is lost from sight. */
static void follow_store(follower *self, const instruction *store) {
  usage_of(self, store->operands[0])->written = true;
  if (self->roots[store->operands[1]].variable)
    assume_anything(self, store);
}

static void follow(follower *self, const instruction *each) {
  switch (each->op) {
  case SpvOpImageTexelPointer:
    usage_of(self, each->operands[0])->atomic = true;
    __attribute__((fallthrough));
  case SpvOpPtrAccessChain:
  case SpvOpCopyObject:
  case SpvOpImage:
    self->roots[each->id] = self->roots[each->operands[0]];
    break;
  case SpvOpAccessChain:
  case SpvOpInBoundsAccessChain:
    follow_chain(self, each);
    break;
  case SpvOpLoad:
    follow_load(self, each);
    break;
  case SpvOpSampledImage:
    join(self, each);
    break;
  case SpvOpFunctionCall:
    follow_call(self, each);
    break;
  case SpvOpImageSampleImplicitLod:
  case SpvOpImageSampleExplicitLod:
  case SpvOpImageSampleProjImplicitLod:
  case SpvOpImageSampleProjExplicitLod:
  case SpvOpImageGather:
    note_sample(self, each, false);
    break;
  case SpvOpImageSampleDrefImplicitLod:
  case SpvOpImageSampleDrefExplicitLod:
  case SpvOpImageSampleProjDrefImplicitLod:
  case SpvOpImageSampleProjDrefExplicitLod:
  case SpvOpImageDrefGather:
  case SpvOpImageSparseSampleDrefImplicitLod:
  case SpvOpImageSparseSampleDrefExplicitLod:
  case SpvOpImageSparseDrefGather:
    note_sample(self, each, true);
    break;
  case SpvOpImageRead:
  case SpvOpImageFetch:
  case SpvOpAtomicLoad:
    usage_of(self, each->operands[0])->read = true;
    break;
  case SpvOpStore:
    follow_store(self, each);
    break;
  case SpvOpImageWrite:
    usage_of(self, each->operands[0])->written = true;
    break;
  case SpvOpCopyMemory:
    usage_of(self, each->operands[0])->written = true;
    note_read(self, each->operands[1]);
    break;
  case SpvOpArrayLength:
  case SpvOpImageQuerySize:
  case SpvOpImageQuerySizeLod:
  case SpvOpImageQueryLevels:
  case SpvOpImageQuerySamples:
    break;
  default:
    assume_anything(self, each);
  }
}

static void follow_function(follower *self, const instruction *function) {
  self->visited[function->id] = true;
  FOR_EACH_INSTRUCTION(each, function->body)
    follow(self, each);
}

const usage *module_usage(const module *module) {
  uint32_t bound = module->ids.count;
  follower self = {module, NEW(root, bound), NEW(bool, bound), NEW(usage, bound)};
  FOR_EACH_INSTRUCTION(global, module->globals)
    if (global->op == SpvOpVariable)
      self.roots[global->id].variable = global->id;
  follow_function(&self, module->main);
  return self.usages;
}

bool paths_overlap(member_path left, member_path right) {
  for (uint32_t i = 0; i < MIN(left.depth, right.depth); i++)
    if (left.members[i] != right.members[i])
      return false;
  return true;
}

bool usage_reaches(const usage *block, member_path path) {
  for (const member_path *read = block->paths.items; read != END(block->paths); read++)
    if (paths_overlap(*read, path))
      return true;
  return false;
}
