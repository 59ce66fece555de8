#include "shader/worker/build.h"
#include "shader/worker/spirv/newer.h"

#include <string.h>

enum { PASS_BLOCK_THREADS_OFFSET = 16, PASS_BLOCK_BYTES = 28 };

/* The kinds of variable that a shader can declare, with the remedy for those that Weft cannot bind. */
static const struct {
  spvc_resource_type resource;
  const char *refusal;
} kinds[] = {
    {SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, NULL},
    {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, NULL},
    {SPVC_RESOURCE_TYPE_STAGE_INPUT, NULL},
    {SPVC_RESOURCE_TYPE_STAGE_OUTPUT, NULL},
    {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, NULL},
    {SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, NULL},
    {SPVC_RESOURCE_TYPE_PUSH_CONSTANT, NULL},
    {SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, NULL},
    {SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, NULL},
    {SPVC_RESOURCE_TYPE_SUBPASS_INPUT, "a subpass input; use a sampler2D"},
    {SPVC_RESOURCE_TYPE_ACCELERATION_STRUCTURE, "an acceleration structure"},
};

uint32_t scalar_bytes(spvc_type type, scalar_type *scalar) {
  static const struct {
    spvc_basetype base;
    scalar_type scalar;
    uint32_t bytes;
  } numbers[] = {
      {SPVC_BASETYPE_FP16, SCALAR_FLOAT, 2},  {SPVC_BASETYPE_FP32, SCALAR_FLOAT, 4},
      {SPVC_BASETYPE_FP64, SCALAR_FLOAT, 8},  {SPVC_BASETYPE_INT8, SCALAR_INT, 1},
      {SPVC_BASETYPE_INT16, SCALAR_INT, 2},   {SPVC_BASETYPE_INT32, SCALAR_INT, 4},
      {SPVC_BASETYPE_INT64, SCALAR_INT, 8},   {SPVC_BASETYPE_UINT8, SCALAR_UINT, 1},
      {SPVC_BASETYPE_UINT16, SCALAR_UINT, 2}, {SPVC_BASETYPE_UINT32, SCALAR_UINT, 4},
      {SPVC_BASETYPE_UINT64, SCALAR_UINT, 8},
  };
  *scalar = SCALAR_UINT;
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    if (numbers[i].base == spvc_type_get_basetype(type)) {
      *scalar = numbers[i].scalar;
      return numbers[i].bytes;
    }
  return 0;
}

bool scalar_of(spvc_type type, scalar_type *scalar) {
  return scalar_bytes(type, scalar) == 4;
}

static bool is_listed(spvc_resources resources, spvc_resource_type resource, uint32_t id) {
  const spvc_reflected_resource *list;
  size_t count = 0;
  spvc_resources_get_resource_list_for_type(resources, resource, &list, &count);
  for (size_t i = 0; i < count; i++)
    if (list[i].id == id)
      return true;
  return false;
}

static variable describe(const stage *stage, const spvc_reflected_resource *found) {
  spvc_compiler reflection = stage->reflection;
  variable made = {.id = found->id,
                   .type = spvc_compiler_get_type_handle(reflection, found->type_id),
                   .name = spvc_compiler_get_name(reflection, found->id)};
  made.label = made.name;
  /* A fragment stage may take an input as the array of its triangle's three. */
  if (spvc_compiler_has_decoration(reflection, found->id, SpvDecorationPerVertexKHR) &&
      spvc_type_get_num_array_dimensions(made.type) == 1)
    made.type = spvc_compiler_get_type_handle(reflection, found->base_type_id);
  if (spvc_compiler_has_decoration(reflection, found->base_type_id, SpvDecorationBlock) ||
      spvc_compiler_has_decoration(reflection, found->base_type_id, SpvDecorationBufferBlock)) {
    const char *block_name = spvc_compiler_get_name(reflection, found->base_type_id);
    block_name = block_name[0] ? block_name : made.name;
    bool gathered = strncmp(block_name, "gl_", 3) == 0; /* by glslang, from loose declarations */
    made.label = gathered ? spvc_compiler_get_member_name(reflection, found->base_type_id, 0) : block_name;
    made.block_name = gathered ? NULL : block_name;
    if (!gathered && !made.name[0])
      made.name = block_name;
  }
  /* A ready module has no text, and its locations give the order. */
  made.position = stage->text[0] ? source_position(stage->text, made.label)
                                 : spvc_compiler_get_decoration(reflection, found->id, SpvDecorationLocation);
  return made;
}

static int by_position(const void *a, const void *b) {
  size_t left = ((const variable *)a)->position, right = ((const variable *)b)->position;
  return (left > right) - (left < right);
}

static bool open_reflection(build *build, stage *stage, spvc_resources *all, spvc_resources *used) {
  spvc_parsed_ir parsed;
  spvc_set active;
  spirv_words legible = newer_stand_in(stage_words(stage), FOR_REFLECTION);
  return !spvc_context_parse_spirv(build->context, legible.words, legible.count, &parsed) &&
         !spvc_context_create_compiler(build->context, SPVC_BACKEND_NONE, parsed,
                                       SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &stage->reflection) &&
         !spvc_compiler_create_shader_resources(stage->reflection, all) &&
         !spvc_compiler_get_active_interface_variables(stage->reflection, &active) &&
         !spvc_compiler_create_shader_resources_for_active_variables(stage->reflection, used, active);
}

/* Reflection passes over a struct that holds samplers or images, so this looks for what it left out. */
static weft_status refuse_unlisted(build *build, const stage *stage) {
  FOR_EACH_IN_WORDS(at, stage_words(stage)) {
    if (words_opcode(at) != SpvOpVariable || at[3] != SpvStorageClassUniformConstant)
      continue;
    bool listed = false;
    for (uint32_t i = 0; i < stage->variables.count; i++)
      listed |= stage->variables.items[i].id == at[2];
    const char *name = spvc_compiler_get_name(stage->reflection, at[2]);
    if (!listed)
      return fail_at(build, stage, name, WEFT_UNSUPPORTED,
                     "Weft cannot bind \"%s\", which holds a sampler or an image; declare that by itself",
                     name);
  }
  return WEFT_OK;
}

weft_status reflect_variables(build *build, stage *stage) {
  spvc_resources all, used;
  if (!open_reflection(build, stage, &all, &used))
    return fail(&build->error, WEFT_SHADER, NOWHERE,
                "the %s shader compiled to SPIR-V that cannot be read: %s", stage_name(stage),
                spvc_context_get_last_error_string(build->context));
  for (size_t k = 0; k < COUNT_OF(kinds); k++) {
    const spvc_reflected_resource *list;
    size_t count = 0;
    spvc_resources_get_resource_list_for_type(all, kinds[k].resource, &list, &count);
    for (size_t i = 0; i < count; i++) {
      variable *added = APPEND(stage->variables);
      *added = describe(stage, &list[i]);
      if (kinds[k].refusal)
        return fail_at(build, stage, added->label, WEFT_UNSUPPORTED, "Weft cannot bind \"%s\", which is %s",
                       added->label, kinds[k].refusal);
      added->resource = kinds[k].resource;
      added->used = is_listed(used, added->resource, added->id);
      added->dropped = !added->used && added->resource != SPVC_RESOURCE_TYPE_STAGE_OUTPUT;
    }
  }
  if (stage->variables.count)
    qsort(stage->variables.items, stage->variables.count, sizeof(variable), by_position);
  return refuse_unlisted(build, stage);
}

static weft_status read_pass_block(build *build, const stage *stage, const variable *block) {
  size_t bytes = 0;
  unsigned second = PASS_BLOCK_THREADS_OFFSET;
  spvc_compiler_get_declared_struct_size(stage->reflection, block->type, &bytes);
  if (spvc_type_get_num_member_types(block->type) > 1)
    spvc_compiler_type_struct_member_offset(stage->reflection, block->type, 1, &second);
  if (bytes > PASS_BLOCK_BYTES || second != PASS_BLOCK_THREADS_OFFSET)
    return fail_at(build, stage, block->label, WEFT_SHADER,
                   "the block \"WeftPass\" must be { ivec2 weft_size; uvec3 weft_threads; }");
  build->program.uses_pass_block |= block->used;
  return WEFT_OK;
}

weft_status reflect_constants(build *build, const stage *stage) {
  const spvc_specialization_constant *list;
  size_t count = 0;
  spvc_compiler_get_specialization_constants(stage->reflection, &list, &count);
  for (size_t i = 0; i < count; i++) {
    spvc_constant constant = spvc_compiler_get_constant_handle(stage->reflection, list[i].id);
    spvc_type type = spvc_compiler_get_type_handle(stage->reflection, spvc_constant_get_type(constant));
    program_constant found = {.name = spvc_compiler_get_name(stage->reflection, list[i].id),
                              .id = list[i].constant_id};
    bool wanted = found.name[0] &&
                  (scalar_of(type, &found.scalar) || spvc_type_get_basetype(type) == SPVC_BASETYPE_BOOLEAN);
    for (const program_constant *other = build->constants.items; wanted && other != END(build->constants);
         other++) {
      wanted = other->id != found.id;
      if (!wanted && (strcmp(other->name, found.name) != 0 || other->scalar != found.scalar))
        return fail_at(build, stage, found.name, WEFT_SHADER,
                       "\"%s\" has the constant_id of \"%s\"; give it its own", found.name, other->name);
    }
    if (wanted && build->constants.count == PROGRAM_MAX_CONSTANTS)
      return fail_at(build, stage, found.name, WEFT_LIMIT, "a shader may have %d specialization constants",
                     PROGRAM_MAX_CONSTANTS);
    if (wanted)
      *APPEND(build->constants) = found;
  }
  return WEFT_OK;
}

/* glslang lets this one derivative through. */
static weft_status refuse_level_queries(build *build, const stage *stage) {
  FOR_EACH_IN_WORDS(at, stage_words(stage))
    if (words_opcode(at) == SpvOpImageQueryLod)
      return fail_at(build, stage, "textureQueryLod", WEFT_SHADER, "%s",
                     source_no_derivatives("\"textureQueryLod\""));
  return WEFT_OK;
}

weft_status reflect_execution(build *build, const stage *stage) {
  for (variable *each = stage->variables.items; each != END(stage->variables); each++)
    if (each->resource == SPVC_RESOURCE_TYPE_PUSH_CONSTANT)
      TRY(read_pass_block(build, stage, each));
  if (STAGE_TRAITS[stage->which].has_workgroup && stage->text[0])
    TRY(refuse_level_queries(build, stage));
  return WEFT_OK;
}
